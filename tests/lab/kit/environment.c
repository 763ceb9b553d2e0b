#include "environment.h"

#include <stdlib.h>

static mdp *world;

void environment_setup(char *mdpfile) { world = mdp_read(mdpfile); }
unsigned int environment_get_num_states(void) { return world->numStates; }
unsigned int environment_get_num_actions(void) { return world->numActions; }

mdp *environment_get_mdp(void) {
    mdp *blank = malloc(sizeof *blank);
    *blank = *world;
    blank->rewards = calloc(world->numStates, sizeof(double));
    blank->transitionProb = cube_of(world->numStates, world->numActions);
    return blank;
}

void environment_run(unsigned int trials) {
    while (trials--)
        for (unsigned int state = world->start, next;; state = next) {
            unsigned int action = rl_agent_action(state, world->rewards[state]);
            if (world->terminal[state]) break;
            double draw = (double)random() / RAND_MAX, sum = 0;
            for (next = 0; next + 1 < world->numStates; next++)
                if ((sum += world->transitionProb[next][state][action]) > draw) break;
        }
}
