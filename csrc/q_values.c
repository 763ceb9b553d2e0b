/* See pure/q_values.py. */
#include "utilities.c"

void tm_q_values(const tm_mdp *model, const double *U, double gamma, const double *gains, double *Q,
                 tm_call *call) {
    const tm_mdp *mdp = TM_LOCAL(model);
    TM_EACH_STATE(s, mdp, call) TM_ROWS(row, mdp, s) {
        double q = mdp->rewards[s] - gains[s] + tm_lookahead(mdp, row, U, gamma);
        Q[row] = isnan(q) ? -INFINITY : q;
    }
}
