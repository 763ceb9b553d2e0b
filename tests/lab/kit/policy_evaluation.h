#include "mdp.h"

void policy_evaluation(const unsigned int *policy, const mdp *p_mdp, double epsilon, double gamma,
                       double *utilities);
