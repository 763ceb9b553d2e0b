/* See pure/policy_iteration.py. */
#include "ties.h"

void tm_policy_iteration(const tm_mdp *mdp, int32_t *pi, double *U, double gamma, double epsilon,
                         tm_watch *watch, tm_call *call) {
    bool unchanged;
    do {
        tm_policy_evaluation(pi, mdp, U, gamma, epsilon, watch, call);
        unchanged = true;
        TM_EACH_STATE(s, mdp, call) {
            if (pi[s] < 0) continue; /* a terminal state has no action to improve */
            if (tm_best_lookahead(mdp, s, U, gamma) > tm_lookahead(mdp, pi[s], U, gamma)) {
                tm_best best = tm_best_actions(mdp, s, U, gamma);
                if (tm_is_among(&best, pi[s])) continue; /* a gain by rounding alone would cycle */
                pi[s] = tm_first_among(&best);
                unchanged = false;
            }
        }
    } while (!(tm_watch_round(watch, call) || unchanged));
}
