#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "utilities.h"

/* Returns the older vector, as the figure does. */
void value_iteration(const mdp *p_mdp, double epsilon, double gamma, double *utilities) {
    double *updated = calloc(p_mdp->numStates, sizeof(double)), delta, meu;
    unsigned int action;
    do {
        memcpy(utilities, updated, sizeof(double) * p_mdp->numStates);
        delta = 0;
        for (unsigned int s = 0; s < p_mdp->numStates; s++) {
            calc_meu(p_mdp, s, utilities, &meu, &action);
            updated[s] = p_mdp->rewards[s] + gamma * meu;
            delta = fmax(delta, fabs(updated[s] - utilities[s]));
        }
    } while (delta >= epsilon * (1 - gamma) / gamma);
    free(updated);
}

int main(int argc, char *argv[]) {
    if (argc != 4) return 1;
    mdp *p_mdp = mdp_read(argv[3]);
    double *utilities = malloc(p_mdp->numStates * sizeof(double));
    value_iteration(p_mdp, atof(argv[2]), atof(argv[1]), utilities);
    for (unsigned int s = 0; s < p_mdp->numStates; s++) printf("%1.3f\n", utilities[s]);
    mdp_free(p_mdp);
}
