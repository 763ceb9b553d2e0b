#include "mdp.h"

static void print_utilities(const mdp *p_mdp, const double *utilities) {
    unsigned int s;
    for (s = 0; s < p_mdp->numStates; s++)
        if (p_mdp->numAvailableActions[s] || p_mdp->terminal[s])
            printf("%1.3f\n", utilities[s]);
        else
            printf("X\n");
}
