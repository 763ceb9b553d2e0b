/* See pure/policy_evaluation.py. */
#include "convergence.h"
#include "utilities.h"

/* States first .. end - 1. The model comes by value, so that it stays in registers. */
static inline __attribute__((always_inline))
double sweep_states(tm_mdp mdp, const tm_sweeps *sweeps, int32_t first, int32_t end,
                    const double *utilities, double *updated) {
    const int32_t *policy = sweeps->policy;
    double gamma = sweeps->gamma, delta = 0.0;
    for (int32_t state = first; state < end; state++) {
        double utility = mdp.rewards[state];
        if (policy[state] >= 0) utility += tm_lookahead(&mdp, policy[state], utilities, gamma);
        updated[state] = utility;
        delta = tm_max(delta, fabs(utility - utilities[state]));
    }
    return delta;
}

double tm_evaluation_sweep(const tm_sweeps *sweeps, const double *utilities, double *updated) {
    enum { STRETCH = 256 }; /* ADP sweeps a few states very often: keep the accounting out of it */
    const tm_mdp *mdp = sweeps->mdp;
    double delta = 0.0;
    for (int32_t first = 0, end; first < mdp->num_states; first = end) {
        end = mdp->num_states - first > STRETCH ? first + STRETCH : mdp->num_states;
        if (tm_spend(sweeps->call, mdp->num_entries < STRETCH ? STRETCH : 64 * STRETCH)) break;
        tm_mdp own = *mdp;
        if (own.rho == 1 && own.action_rewards) { /* as in ADP: a copy without those two tests */
            own.rho = 1;
            delta = tm_max(delta, sweep_states(own, sweeps, first, end, utilities, updated));
        } else {
            delta = tm_max(delta, sweep_states(own, sweeps, first, end, utilities, updated));
        }
    }
    return delta;
}

void tm_policy_evaluation(const int32_t *policy, const tm_mdp *mdp, double gamma, double epsilon,
                          double *utilities, tm_call *call) {
    double *spare = TM_NEW(call, double, 2 * (size_t)mdp->num_states);
    tm_sweeps sweeps = {tm_evaluation_sweep, mdp, policy, gamma, spare, call};
    tm_converge(&sweeps, epsilon, utilities);
}
