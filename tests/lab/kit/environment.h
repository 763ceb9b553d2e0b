#include "mdp.h"

void environment_setup(char *mdpfile);
mdp *environment_get_mdp(void);
unsigned int environment_get_num_states(void);
unsigned int environment_get_num_actions(void);
void environment_run(unsigned int trials);
unsigned int rl_agent_action(unsigned int state, double reward);
