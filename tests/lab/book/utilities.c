#include "utilities.h"

double calc_eu(const mdp *p_mdp, unsigned int state, const double *utilities, unsigned int action) {
    double eu = 0;
    for (unsigned int next = 0; next < p_mdp->numStates; next++)
        eu += p_mdp->transitionProb[next][state][action] * utilities[next];
    return eu;
}

void calc_meu(const mdp *p_mdp, unsigned int state, const double *utilities, double *meu,
              unsigned int *action) {
    *meu = 0;
    *action = 0;
    for (unsigned int i = 0; i < p_mdp->numAvailableActions[state]; i++) {
        unsigned int candidate = p_mdp->actions[state][i];
        double eu = calc_eu(p_mdp, state, utilities, candidate);
        if (i == 0 || eu > *meu) {
            *meu = eu;
            *action = candidate;
        }
    }
}
