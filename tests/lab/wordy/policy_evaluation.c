/* A while loop with a first delta of its own, a helper, and a copy by hand. */
#include <math.h>
#include <stdlib.h>
#include "policy_evaluation.h"
#include "utilities.h"

static double backup(const mdp *p_mdp, unsigned s, unsigned action, double gamma, double *u)
{
  if (p_mdp->terminal[s]) return p_mdp->rewards[s];
  return p_mdp->rewards[s] + gamma * calc_eu(p_mdp, s, u, action);
}

void policy_evaluation(const unsigned int *policy, const mdp *p_mdp, double epsilon, double gamma,
                       double *utilities)
{
  int n = p_mdp->numStates, s;
  double *fresh = malloc(sizeof(double) * n);
  double delta = epsilon + 1;
  while (delta > epsilon) {
    delta = 0;
    for (s = 0; s < n; s++) {
      fresh[s] = backup(p_mdp, s, policy[s], gamma, utilities);
      double moved = fabs(fresh[s] - utilities[s]);
      if (moved > delta) delta = moved;
    }
    for (s = 0; s < n; s++) utilities[s] = fresh[s];
  }
  free(fresh);
}
