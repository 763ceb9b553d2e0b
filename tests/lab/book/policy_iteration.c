#include <stdlib.h>
#include <string.h>

#include "policy_evaluation.h"
#include "utilities.h"

void policy_iteration(const mdp *p_mdp, double epsilon, double gamma, unsigned int *policy) {
    double *utilities = malloc(p_mdp->numStates * sizeof(double)), meu;
    unsigned int best, unchanged;
    memcpy(utilities, p_mdp->rewards, p_mdp->numStates * sizeof(double));
    do {
        policy_evaluation(policy, p_mdp, epsilon, gamma, utilities);
        unchanged = 1;
        for (unsigned int s = 0; s < p_mdp->numStates; s++) {
            if (p_mdp->terminal[s]) continue;
            calc_meu(p_mdp, s, utilities, &meu, &best);
            if (meu > calc_eu(p_mdp, s, utilities, policy[s])) {
                policy[s] = best;
                unchanged = 0;
            }
        }
    } while (!unchanged);
    free(utilities);
}

int main(int argc, char *argv[]) {
    if (argc != 4) return 1;
    mdp *p_mdp = mdp_read(argv[3]);
    unsigned int *policy = calloc(p_mdp->numStates, sizeof *policy), s;
    for (s = 0; s < p_mdp->numStates; s++) policy[s] = p_mdp->actions[s][0];
    policy_iteration(p_mdp, atof(argv[2]), atof(argv[1]), policy);
    for (s = 0; s < p_mdp->numStates; s++) printf("%u\n", policy[s]);
}
