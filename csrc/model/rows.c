/* Checks on a model's arrays, and policies as rows. */
#include "../randomness.h"

/* offsets[0 .. count] must climb from 0 to `end`, by at least `least` at a time. */
static bool climbs(const int32_t *offsets, int32_t count, int32_t end, int least, tm_call *call) {
    bool sound = offsets[0] == 0 && offsets[count] == end;
    TM_EACH(i, count, call) sound &= (int64_t)offsets[i + 1] - offsets[i] >= least;
    return sound;
}

static bool all_below(const int32_t *indices, int32_t count, int32_t limit, tm_call *call) {
    enum { STRETCH = 4096 };
    uint32_t outside = 0;
    for (int64_t first = 0; first < count && !tm_spend(call, STRETCH); first += STRETCH) {
        int64_t end = first + STRETCH < count ? first + STRETCH : count;
        for (int64_t i = first; i < end; i++) outside |= (uint32_t)indices[i] >= (uint32_t)limit;
    }
    return !outside;
}

bool tm_is_sound(const tm_mdp *mdp, tm_call *call) {
    bool sound = mdp->num_states > 0 &&
                 climbs(mdp->first_row, mdp->num_states, mdp->num_rows, 0, call) &&
                 climbs(mdp->first_entry, mdp->num_distributions, mdp->num_entries, 1, call) &&
                 all_below(mdp->distribution, mdp->num_rows, mdp->num_distributions, call) &&
                 all_below(mdp->actions, mdp->num_rows, INT32_MAX, call) &&
                 all_below(mdp->successors, mdp->num_entries, mdp->num_states, call);
    return sound && call->status == TM_OK;
}

int32_t tm_find_row(const tm_mdp *mdp, int32_t state, int32_t action) {
    int32_t low = mdp->first_row[state], high = mdp->first_row[state + 1];
    if (0 <= action && action < high - low && mdp->actions[low + action] == action)
        return low + action; /* the usual case: no lower action is missing */
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (mdp->actions[middle] == action) return middle;
        if (mdp->actions[middle] < action) low = middle + 1;
        else high = middle;
    }
    return -1;
}

void tm_actions_to_rows(const tm_mdp *mdp, int32_t *policy, tm_call *call) {
    TM_EACH(state, mdp->num_states, call) {
        policy[state] = tm_find_row(mdp, state, policy[state]);
        if (policy[state] < 0 && tm_has_actions(mdp, state)) {
            call->state = state;
            tm_fail(call, TM_BAD_STATE);
        }
    }
}

void tm_rows_to_actions(const tm_mdp *mdp, int32_t *policy, tm_call *call) {
    TM_EACH(state, mdp->num_states, call)
        policy[state] = policy[state] < 0 ? 0 : mdp->actions[policy[state]];
}

void tm_random_policy(const tm_mdp *mdp, tm_generator *generator, int32_t *policy, tm_call *call) {
    TM_EACH(state, mdp->num_states, call) {
        int32_t first = mdp->first_row[state], count = mdp->first_row[state + 1] - first;
        int32_t position = tm_choice(generator, count ? count : 1); /* draws for every state */
        policy[state] = count ? first + position : -1;
    }
}

bool tm_all_finite(const double *values, int64_t count) {
    bool finite = true;
    for (int64_t i = 0; i < count; i++) finite &= isfinite(values[i]) != 0;
    return finite;
}
