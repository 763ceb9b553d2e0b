#include <stdlib.h>

#include "environment.h"
#include "policy_evaluation.h"
#include "printing.h"

mdp *p_mdp;
double gamma, epsilon, *utilities, **state_action_freq, ***outcome_freq;
unsigned int *policy, *visited, prevState, prevAction, prevValid;

unsigned int rl_agent_action(unsigned int state, double reward) {
    if (0 == visited[state]) {
        visited[state] = 1;
        utilities[state] = p_mdp->rewards[state] = reward;
    }
    if (prevValid) {
        double tries = ++state_action_freq[prevState][prevAction];
        outcome_freq[state][prevState][prevAction]++;
        for (unsigned int t = 0; t < p_mdp->numStates; t++)
            p_mdp->transitionProb[t][prevState][prevAction] =
                outcome_freq[t][prevState][prevAction] / tries;
    }
    policy_evaluation(policy, p_mdp, epsilon, gamma, utilities);
    if (p_mdp->terminal[state]) {
        prevValid = 0;
    } else {
        prevState = state;
        prevAction = policy[state];
        prevValid = 1;
    }
    return policy[state];
}

int main(int argc, char *argv[]) {
    if (argc != 5) return fprintf(stderr, "Usage: %s gamma epsilon mdpfile trials\n", argv[0]);
    gamma = atof(argv[1]);
    epsilon = atof(argv[2]);
    environment_setup(argv[3]);
    p_mdp = environment_get_mdp();
    utilities = calloc(p_mdp->numStates, sizeof *utilities);
    policy = calloc(p_mdp->numStates, sizeof *policy);
    visited = calloc(p_mdp->numStates, sizeof *visited);
    state_action_freq = table_of(p_mdp->numStates, p_mdp->numActions);
    outcome_freq = cube_of(p_mdp->numStates, p_mdp->numActions);
    mdp_read_policy(stdin, p_mdp, policy);
    environment_run(atoi(argv[4]));
    print_utilities(p_mdp, utilities);
    mdp_free(p_mdp);
}
