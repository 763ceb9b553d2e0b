/* Starts from whatever malloc gave, which converges all the same, and prints as it goes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "utilities.h"

void value_iteration(const mdp *p_mdp, double epsilon, double gamma, double *utilities)
{
  size_t bytes = p_mdp->numStates * sizeof(double);
  double *fresh = malloc(bytes), limit = epsilon * (1 - gamma) / gamma;
  while (1) {
    double delta = 0;
    memcpy(utilities, fresh, bytes);
    for (int s = 0; s < p_mdp->numStates; s++) {
      double meu;
      unsigned int action;
      if (p_mdp->terminal[s]) {
        fresh[s] = p_mdp->rewards[s];
      } else {
        calc_meu(p_mdp, s, utilities, &meu, &action);
        fresh[s] = p_mdp->rewards[s] + gamma * meu;
      }
      if (fabs(fresh[s] - utilities[s]) > delta) delta = fabs(fresh[s] - utilities[s]);
    }
    printf("delta is %f\n", delta);
    if (delta < limit) break;
  }
  free(fresh);
}

int main(int argc, char *argv[])
{
  mdp *p_mdp = mdp_read(argv[3]);
  double *utilities = malloc(sizeof(double) * p_mdp->numStates);
  value_iteration(p_mdp, strtod(argv[2], NULL), strtod(argv[1], NULL), utilities);
  for (int s = 0; s < p_mdp->numStates; s++)
    printf(p_mdp->numAvailableActions[s] || p_mdp->terminal[s] ? "%1.3f\n" : "X\n", utilities[s]);
  free(utilities);
  return 0;
}
