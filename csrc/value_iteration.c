/* See pure/value_iteration.py. `threshold` is epsilon (1 - gamma) / gamma. */
#include "utilities.c"

void tm_value_iteration(const tm_mdp *model, double *U, double gamma, double threshold,
                        tm_watch *watch, tm_call *call) {
    const tm_mdp *mdp = TM_LOCAL(model);
    double *U_new = watch->room, delta;
    do {
        delta = 0.0;
        TM_EACH_STATE(s, mdp, call) {
            U_new[s] = mdp->rewards[s] + tm_best_lookahead(mdp, s, U, gamma);
            delta = tm_max(delta, fabs(U_new[s] - U[s]));
        }
        tm_copy(U, U_new, mdp, call);
    } while (!(tm_watch_sweep(watch, mdp, U, delta, call) || delta < threshold));
}
