#include "policy_evaluation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "utilities.h"

void policy_evaluation(const unsigned int *policy, const mdp *p_mdp, double epsilon, double gamma,
                       double *utilities) {
    double *updated = malloc(p_mdp->numStates * sizeof(double)), delta;
    do {
        delta = 0;
        for (unsigned int s = 0; s < p_mdp->numStates; s++) {
            updated[s] = p_mdp->rewards[s];
            if (!p_mdp->terminal[s]) updated[s] += gamma * calc_eu(p_mdp, s, utilities, policy[s]);
            delta = fmax(delta, fabs(updated[s] - utilities[s]));
        }
        memcpy(utilities, updated, sizeof(double) * p_mdp->numStates);
    } while (delta > epsilon);
    free(updated);
}
