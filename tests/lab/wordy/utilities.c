/* Guards against states without actions, and starts its maximum from minus infinity. */
#include <math.h>
#include "mdp.h"
#include "utilities.h"

double calc_eu(const mdp *p_mdp, unsigned int state, const double *utilities,
               const unsigned int action)
{
  if (p_mdp->numAvailableActions[state] == 0) return 0;
  double total = 0.0;
  int to;
  for (to = 0; to < p_mdp->numStates; to++)
    total = total + utilities[to] * p_mdp->transitionProb[to][state][action];
  return total;
}

void calc_meu(const mdp *p_mdp, unsigned int state, const double *utilities, double *meu,
              unsigned int *action)
{
  double top = -INFINITY;
  unsigned int chosen = 0, count = p_mdp->numAvailableActions[state];
  for (int k = 0; k < count; k++) {
    unsigned int option = p_mdp->actions[state][k];
    double worth = calc_eu(p_mdp, state, utilities, option);
    if (worth > top) {
      top = worth;
      chosen = option;
    }
  }
  *meu = count ? top : 0;
  *action = chosen;
}
