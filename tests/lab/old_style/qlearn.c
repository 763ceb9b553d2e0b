/* Breaks ties at random, keeps terminals' values apart, labels its output, and has a helper file. */
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include "environment.h"
#include "max.h"

mdp *world;
double gamma, optimism, r, Q[64][8], final[64];
int attempts, N[64][8], s = -1, a;

unsigned int rl_agent_action(unsigned int state, double reward) {
    unsigned *listed = world->actions[state], count = world->numAvailableActions[state], i;
    double f[8], future = count ? max_over(count, listed, Q[state]) : (final[state] = reward);
    printf("%u %f\n", state, reward);
    if (s >= 0) Q[s][a] += 60. / (60 + N[s][a]++) * (r + gamma * future - Q[s][a]);
    s = -1;
    if (!count) return -1;
    for (i = 0; i < 8; i++) f[i] = N[state][i] < attempts ? optimism : Q[state][i];
    do a = listed[random() % count];
    while (f[a] < max_over(count, listed, f));
    s = state, r = reward;
    return a;
}

main(int argc, char **argv) {
    unsigned i, j, trials = atoi(argv[5]);
    srandom(time(NULL));
    gamma = atof(argv[1]), optimism = atof(argv[2]), attempts = atoi(argv[3]);
    environment_setup(argv[4]);
    world = environment_get_mdp();
    for (i = 0; i < trials; i++) printf("trial %u\n", i), environment_run(1);
    printf("gamma was %f\n", gamma);
    for (i = 0; i < world->numStates; i++)
        for (j = 0; j < world->numActions; j++) printf("Q[%u,%u] = %g\n", i, j, Q[i][j]);
    for (i = 0; i < world->numStates; i++) printf("final %u: %.2f\n", i, final[i]);
}
