/* See pure/guards/seen.py. */
#include "../model/internal.h"
#include "../tabmdp_agents.h"

int32_t tm_gather_seen(const tm_agent *self, bool by_place, int32_t *states, double *estimates,
                       int64_t *visits, tm_call *call) {
    const tm_learned_model *model = self->grown;
    int32_t count = 0;
    TM_EACH(state, self->world->num_states, call) {
        if (by_place ? !model || !model->place_of[state] : !self->visits[state]) continue;
        states[count] = state;
        estimates[count] = by_place ? model->U[model->place_of[state] - 1] : self->U[state];
        visits[count++] = self->visits[state];
    }
    return count;
}
