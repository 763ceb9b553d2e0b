/* Line by line from the handout's table, with its test for a nonzero count. */
#include <stdio.h>
#include <stdlib.h>
#include "environment.h"
#include "policy_evaluation.h"
#include "printing.h"

mdp *p_mdp;
double gamma, epsilon, *utilities, **state_action_freq, ***outcome_freq;
unsigned int *policy, *visited, prevState, prevAction, prevValid;

static void estimate(unsigned int state)
{
  for (int t = 0; t < p_mdp->numStates; t++)
    if (outcome_freq[t][prevState][prevAction] != 0) {
      double count = outcome_freq[t][prevState][prevAction];
      double tries = state_action_freq[prevState][prevAction];
      p_mdp->transitionProb[t][prevState][prevAction] = count / tries;
    }
}

unsigned int rl_agent_action(unsigned int state, double reward)
{
  if (0 == visited[state]) {
    visited[state] = 1;
    utilities[state] = reward;
    p_mdp->rewards[state] = reward;
  }
  if (prevValid) {
    state_action_freq[prevState][prevAction] += 1;
    outcome_freq[state][prevState][prevAction] += 1;
    estimate(state);
  }
  policy_evaluation(policy, p_mdp, epsilon, gamma, utilities);
  if (p_mdp->terminal[state]) {
    prevValid = 0;
    return 0;
  }
  prevValid = 1;
  prevState = state;
  prevAction = policy[state];
  return prevAction;
}

int main(int argc, char *argv[])
{
  gamma = strtod(argv[1], NULL);
  epsilon = strtod(argv[2], NULL);
  environment_setup(argv[3]);
  p_mdp = environment_get_mdp();
  utilities = malloc(p_mdp->numStates * sizeof(double));
  policy = malloc(p_mdp->numStates * sizeof(unsigned int));
  visited = calloc(p_mdp->numStates, sizeof(unsigned int));
  state_action_freq = table_of(p_mdp->numStates, p_mdp->numActions);
  outcome_freq = cube_of(p_mdp->numStates, p_mdp->numActions);
  mdp_read_policy(stdin, p_mdp, policy);
  environment_run(atoi(argv[4]));
  print_utilities(p_mdp, utilities);
  return 0;
}
