/* See pure/value_iteration.py. */
#include "convergence.h"
#include "utilities.h"

static double value_sweep(const tm_sweeps *sweeps, const double *utilities, double *updated) {
    const tm_mdp mdp = *sweeps->mdp;
    int64_t work = tm_work_per_state(&mdp);
    double gamma = sweeps->gamma, delta = 0.0;
    for (int32_t state = 0; state < mdp.num_states && !tm_spend(sweeps->call, work); state++) {
        updated[state] = tm_backup(&mdp, state, utilities, gamma);
        delta = tm_max(delta, fabs(updated[state] - utilities[state]));
    }
    return delta;
}

void tm_value_iteration(const tm_mdp *mdp, double gamma, double threshold, double *utilities,
                        tm_call *call) {
    double *spare = TM_NEW(call, double, 2 * (size_t)mdp->num_states);
    tm_sweeps sweeps = {value_sweep, mdp, NULL, gamma, spare, call};
    tm_converge(&sweeps, threshold, utilities);
}
