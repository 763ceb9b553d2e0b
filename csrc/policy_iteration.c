/* See pure/policy_iteration.py. */
#include "ties.h"

void tm_policy_iteration(const tm_mdp *mdp, int32_t *pi, double *U, double gamma, double epsilon,
                         tm_watch *watch, tm_call *call) {
    bool unchanged;
    do {
        tm_policy_evaluation(pi, mdp, U, gamma, epsilon, watch, call);
        unchanged = true;
        TM_EACH_STATE(s, mdp, call) {
            tm_best best = tm_best_actions(mdp, s, U, gamma);
            if (!tm_is_among(&best, pi[s])) { /* the figure's ">", which rounding cannot tip */
                pi[s] = tm_first_among(&best);
                unchanged = false;
            }
        }
    } while (!(tm_watch_round(watch, call) || unchanged));
}
