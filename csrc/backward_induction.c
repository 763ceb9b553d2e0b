/* See pure/backward_induction.py. */
#include "utilities.c"

void tm_backward_induction(const tm_mdp *mdp, double gamma, int64_t horizon, double *utilities,
                           int32_t *policies, tm_call *call) {
    for (int64_t stage = horizon - 1; stage >= 0 && call->status == TM_OK; stage--) {
        double *U = utilities + stage * mdp->num_states, *U_later = U + mdp->num_states;
        tm_greedy_policy(mdp, U_later, gamma, policies + stage * mdp->num_states, call);
        TM_EACH_STATE(s, mdp, call)
            U[s] = mdp->rewards[s] + tm_best_lookahead(mdp, s, U_later, gamma);
    }
}
