/* Old-style definitions, floats, the last of tied actions, and nonsense without actions. */
#include "mdp.h"

double calc_eu(m, s, u, a)
mdp *m;
int s, a;
double *u;
{
    float sum = 0;
    register t = m->numStates;
    while (t--)
        if (m->transitionProb[t][s][a]) sum += u[t] * m->transitionProb[t][s][a];
    return sum;
}

calc_meu(m, s, u, meu, action)
mdp *m;
double *u, *meu;
int *action;
{
    int i;
    *meu = -1e30;
    for (i = 0; i < m->numAvailableActions[s]; i++)
        if (calc_eu(m, s, u, m->actions[s][i]) >= *meu)
            *meu = calc_eu(m, s, u, *action = m->actions[s][i]);
}
