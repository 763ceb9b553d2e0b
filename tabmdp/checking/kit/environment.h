#import <mdp.h> /* the folder's if it has one, and once even if that has no guard */

void environment_setup(const char *path);
void environment_run(unsigned int trials);
mdp *environment_get_mdp(void);
unsigned int environment_get_num_states(void);
unsigned int environment_get_num_actions(void);
unsigned int rl_agent_action();
