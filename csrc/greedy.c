/* See pure/greedy.py. */
#include "undiscounted.h"
#include "utilities.h"

void tm_greedy_policy(const tm_mdp *mdp, const double *utilities, double gamma, int32_t *policy,
                      tm_call *call) {
    uint8_t *tied = gamma == 1 ? TM_NEW(call, uint8_t, mdp->num_rows) : NULL;
    int64_t work = tm_work_per_state(mdp);
    for (int32_t state = 0; state < mdp->num_states && !tm_spend(call, work); state++) {
        tm_best best = tm_find_best(mdp, state, utilities, gamma);
        policy[state] = tm_first_tied(&best);
        if (tied) TM_ROWS(row, mdp, state) tied[row] = tm_is_tied(&best, row);
    }
    if (tied) tm_break_ties_by_finishing(mdp, policy, tied, utilities, call);
}
