/* See pure/direct_estimation.py. */
#include "schedule.h"
#include "simulator.h"

typedef struct {
    size_t length, room;
    struct percept {
        int32_t s;
        double r, paid;
    } percepts[];
} trial;

static void end_trial(tm_agent *self, tm_call *call) {
    trial *so_far = self->grown;
    if (!so_far || !so_far->length) return;
    const struct percept *later = &so_far->percepts[so_far->length - 1];
    for (double *U = self->U, to_go = U[later->s]; later > so_far->percepts; later--) {
        int32_t s = later[-1].s;
        to_go = later[-1].r + later->paid + self->gamma * to_go;
        self->N_s[s]++;
        U[s] += tm_rate(&self->alpha, self->N_s[s], call) * (to_go - U[s]);
    }
    so_far->length = 0;
}

/* The trial, with room for one more percept; NULL without memory. */
static trial *with_room(tm_agent *self) {
    trial *so_far = self->grown;
    if (so_far && so_far->length < so_far->room) return so_far;
    size_t room = so_far ? 2 * so_far->room : 64, size = sizeof(struct percept);
    size_t used = sizeof(trial) + room / 2 * size;
    so_far = tm_regrow(&self->memory, so_far, used, sizeof(trial) + room * size, 1);
    if (!so_far) return NULL;
    so_far->room = room;
    return self->grown = so_far;
}

TM_INLINE int32_t act(tm_agent *self, int32_t s_new, double r_new, double paid, tm_call *call) {
    trial *so_far = with_room(self);
    if (!so_far) return tm_fail(call, TM_NO_MEMORY), 0;
    if (self->visits[s_new] == 1) self->U[s_new] = r_new;
    so_far->percepts[so_far->length++] = (struct percept){s_new, r_new, paid};
    if (self->world->terminal[s_new]) end_trial(self, call);
    return self->pi[s_new];
}

TM_DEFINE_AGENT(tm_direct_estimation, act, end_trial)
