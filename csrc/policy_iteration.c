/* See pure/policy_iteration.py. */
#include "convergence.h"
#include "utilities.h"

/* The policies tried so far, each remembered by a 64-bit digest. */
typedef struct tried {
    uint64_t digest;
    const struct tried *earlier;
} tried;

static uint64_t digest_of(const int32_t *policy, int32_t num_states, tm_call *call) {
    uint64_t digest = 0;
    TM_EACH(state, num_states, call) {
        digest = (digest + (uint32_t)policy[state] + 1) * 0x9E3779B97F4A7C15u;
        digest ^= digest >> 29;
    }
    return digest;
}

static bool contains(const tried *list, uint64_t digest) {
    while (list && list->digest != digest) list = list->earlier;
    return list != NULL;
}

void tm_policy_iteration(const tm_mdp *mdp, double gamma, double accuracy, int32_t *policy,
                         double *utilities, tm_call *call) {
    double *spare = TM_NEW(call, double, 2 * (size_t)mdp->num_states);
    tm_sweeps sweeps = {tm_evaluation_sweep, mdp, policy, gamma, spare, call};
    int64_t work = tm_work_per_state(mdp);

    for (const tried *history = NULL;;) {
        tried *latest = TM_NEW(call, tried, 1);
        if (!latest) return;
        *latest = (tried){digest_of(policy, mdp->num_states, call), history};
        if (contains(history, latest->digest)) return;
        history = latest;

        tm_settle(&sweeps, accuracy, utilities);
        for (int32_t state = 0; state < mdp->num_states && !tm_spend(call, work); state++) {
            tm_best best = tm_find_best(mdp, state, utilities, gamma);
            if (!tm_is_tied(&best, policy[state])) policy[state] = tm_first_tied(&best);
        }
    }
}
