#include <stdlib.h>

#include "environment.h"

mdp *p_mdp;
double gamma, bestReward, minTries, prevReward, **Q, **N;
unsigned int prevState, prevAction, prevValid;

static unsigned int best_action(unsigned int s, double attempts) {
    unsigned int best = 0;
    double most = 0;
    for (unsigned int i = 0; i < p_mdp->numAvailableActions[s]; i++) {
        unsigned int a = p_mdp->actions[s][i];
        double value = N[s][a] < attempts ? bestReward : Q[s][a];
        if (i == 0 || value > most) most = value, best = a;
    }
    return best;
}

unsigned int rl_agent_action(unsigned int state, double reward) {
    if (p_mdp->terminal[state])
        for (unsigned int a = 0; a < p_mdp->numActions; a++) Q[state][a] = reward;
    if (prevValid) {
        double alpha = 60 / (59 + ++N[prevState][prevAction]);
        double sample = prevReward + gamma * Q[state][best_action(state, 0)];
        Q[prevState][prevAction] += alpha * (sample - Q[prevState][prevAction]);
    }
    prevState = state;
    prevAction = best_action(state, minTries);
    prevReward = reward;
    prevValid = !p_mdp->terminal[state];
    return prevAction;
}

int main(int argc, char *argv[]) {
    if (argc != 6) return 1;
    gamma = atof(argv[1]);
    bestReward = atof(argv[2]);
    minTries = atof(argv[3]);
    environment_setup(argv[4]);
    p_mdp = environment_get_mdp();
    unsigned int states = environment_get_num_states(), actions = environment_get_num_actions(), s;
    Q = table_of(states, actions);
    N = table_of(states, actions);
    environment_run(atoi(argv[5]));

    printf("Q[s,a]\n");
    for (s = 0; s < states; s++, printf("\n"))
        for (unsigned int a = 0; a < actions; a++) printf("%1.3f\t", Q[s][a]);
    printf("\nU[s]\n");
    for (s = 0; s < states; s++)
        printf(p_mdp->numAvailableActions[s] || p_mdp->terminal[s] ? "%f\n" : "X\n",
               Q[s][best_action(s, 0)]);
    printf("\npolicy[s]\n");
    for (s = 0; s < states; s++)
        printf(p_mdp->numAvailableActions[s] ? "%u\n" : "X\n", best_action(s, 0));
}
