/* Counts its changes. Like the course's, its main sets no action for a state that has none. */
#include <stdio.h>
#include <stdlib.h>
#include "policy_evaluation.h"
#include "utilities.h"

void policy_iteration(const mdp *p_mdp, double epsilon, double gamma, unsigned int *policy)
{
  double *u = malloc(sizeof(double) * p_mdp->numStates);
  int changes = 1, s;
  for (s = 0; s < p_mdp->numStates; s++) u[s] = p_mdp->rewards[s];
  while (changes) {
    changes = 0;
    policy_evaluation(policy, p_mdp, epsilon, gamma, u);
    for (s = 0; s < p_mdp->numStates; s++) {
      double meu;
      unsigned int best;
      if (p_mdp->terminal[s]) continue;
      calc_meu(p_mdp, s, u, &meu, &best);
      if (calc_eu(p_mdp, s, u, policy[s]) < meu) {
        policy[s] = best;
        changes++;
      }
    }
  }
  free(u);
}

int main(int argc, char *argv[])
{
  if (argc != 4) {
    fprintf(stderr, "Usage: %s gamma epsilon mdpfile\n", argv[0]);
    exit(EXIT_FAILURE);
  }
  mdp *p_mdp = mdp_read(argv[3]);
  unsigned int *policy = malloc(sizeof(unsigned int) * p_mdp->numStates), at;
  for (at = 0; at < p_mdp->numStates; at++)
    if (p_mdp->numAvailableActions[at])
      policy[at] = p_mdp->actions[at][random() % p_mdp->numAvailableActions[at]];
  policy_iteration(p_mdp, atof(argv[2]), atof(argv[1]), policy);
  for (at = 0; at < p_mdp->numStates; at++)
    printf("%u\n", p_mdp->numAvailableActions[at] ? policy[at] : 0);
  free(policy);
  mdp_free(p_mdp);
}
