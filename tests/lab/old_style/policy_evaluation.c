/* Ignores the guess that it is given, sums for itself, and keeps its buffer between calls. */
#include "mdp.h"

#define rewards m->rewards

static double *old;

void policy_evaluation(unsigned *pi, mdp *m, double epsilon, double gamma, double *u) {
    unsigned s, t, moved = 1;
    if (!old) old = (double *)malloc(m->numStates * sizeof(double));
    bzero(u, m->numStates * sizeof(double));
    while (moved) {
        for (s = moved = 0; s < m->numStates; s++) old[s] = u[s];
        for (s = 0; s < m->numStates; s++) {
            u[s] = rewards[s];
            for (t = 0; t < m->numStates && m->numAvailableActions[s]; t++)
                u[s] += gamma * m->transitionProb[t][s][pi[s]] * old[t];
            moved |= fabs(u[s] - old[s]) > epsilon;
        }
    }
}
