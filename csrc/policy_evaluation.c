/* See pure/policy_evaluation.py. */
#include "convergence.h"
#include "utilities.h"

double tm_evaluation_sweep(const tm_sweeps *sweeps, const double *utilities, double *updated) {
    const tm_mdp mdp = *sweeps->mdp; /* a copy, which no store can alias, stays in registers */
    const int32_t *policy = sweeps->policy;
    int64_t work = mdp.num_entries / ((int64_t)mdp.num_distributions + 1) + 1;
    double gamma = sweeps->gamma, delta = 0.0;
    for (int32_t state = 0; state < mdp.num_states && !tm_spend(sweeps->call, work); state++) {
        double utility = mdp.rewards[state];
        if (policy[state] >= 0) utility += tm_lookahead(&mdp, policy[state], utilities, gamma);
        updated[state] = utility;
        delta = tm_max(delta, fabs(utility - utilities[state]));
    }
    return delta;
}

void tm_policy_evaluation(const int32_t *policy, const tm_mdp *mdp, double gamma, double epsilon,
                          double *utilities, tm_call *call) {
    double *spare = TM_NEW(call, double, 2 * (size_t)mdp->num_states);
    tm_sweeps sweeps = {tm_evaluation_sweep, mdp, policy, gamma, spare, call};
    tm_converge(&sweeps, epsilon, utilities);
}
