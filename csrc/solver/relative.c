/* The twin of tabmdp/solving/sweeps.py. */
#include "../tabmdp_criteria.h"
#include "../utilities.c"

static void find_gains(const tm_mdp *model, const double *bias, double *gains, tm_call *call) {
    const tm_mdp mdp = *model;
    int64_t work = tm_work_per_state(&mdp);
    for (int32_t state = 0; state < mdp.num_states && !tm_spend(call, work); state++)
        gains[state] =
            tm_has_actions(&mdp, state) ? mdp.rewards[state] + tm_best_lookahead(&mdp, state, bias, 1.0) - bias[state] : 0.0;
}

void tm_relative_sweeps(const tm_mdp *mdp, int64_t count, double step, int32_t anchor,
                        double *bias, double *gains, tm_call *call) {
    find_gains(mdp, bias, gains, call);
    for (; count > 0 && call->status == TM_OK; count--) {
        double shift = bias[anchor] + step * gains[anchor];
        for (int32_t state = 0; state < mdp->num_states; state++)
            bias[state] = bias[state] + step * gains[state] - shift;
        find_gains(mdp, bias, gains, call);
    }
    if (!tm_all_finite(gains, mdp->num_states)) tm_fail(call, TM_OVERFLOW);
}
