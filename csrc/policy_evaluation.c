/* See pure/policy_evaluation.py. */
#include "utilities.c"

void tm_policy_evaluation(const int32_t *pi, const tm_mdp *model, double *U, double gamma,
                          double epsilon, tm_watch *watch, tm_call *call) {
    const tm_mdp *mdp = TM_LOCAL(model);
    double *U_new = watch->room, delta;
    do {
        delta = 0.0;
        TM_EACH_STATE(s, mdp, call) {
            if (pi[s] < 0) U_new[s] = mdp->rewards[s]; /* a terminal state, or a wall */
            else U_new[s] = mdp->rewards[s] + tm_lookahead(mdp, pi[s], U, gamma);
            delta = tm_max(delta, fabs(U_new[s] - U[s]));
        }
        tm_copy(U, U_new, mdp, call);
    } while (!(tm_watch_sweep(watch, mdp, U, delta, call) || delta <= epsilon));
}
