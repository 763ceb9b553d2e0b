#include <stdlib.h>

#include "environment.h"
#include "printing.h"

mdp *p_mdp;
double gamma, *utilities, prevReward;
unsigned int *policy, *visited, *state_freq, prevState, prevValid;

unsigned int rl_agent_action(unsigned int state, double reward) {
    if (!visited[state]++) utilities[state] = reward;
    if (prevValid) {
        double alpha = 60.0 / (59 + ++state_freq[prevState]);
        double sample = prevReward + gamma * utilities[state];
        utilities[prevState] += alpha * (sample - utilities[prevState]);
    }
    prevState = state;
    prevReward = reward;
    prevValid = !p_mdp->terminal[state];
    return policy[state];
}

int main(int argc, char *argv[]) {
    if (argc != 4) return fprintf(stderr, "Usage: %s gamma mdpfile trials\n", argv[0]);
    gamma = atof(argv[1]);
    environment_setup(argv[2]);
    p_mdp = environment_get_mdp();
    utilities = calloc(p_mdp->numStates, sizeof *utilities);
    policy = calloc(p_mdp->numStates, sizeof *policy);
    visited = calloc(p_mdp->numStates, sizeof *visited);
    state_freq = calloc(p_mdp->numStates, sizeof *state_freq);
    mdp_read_policy(stdin, p_mdp, policy);
    environment_run(atoi(argv[3]));
    print_utilities(p_mdp, utilities);
}
