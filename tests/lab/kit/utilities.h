#include "mdp.h"

double calc_eu(const mdp *p_mdp, unsigned int state, const double *utilities, unsigned int action);
void calc_meu(const mdp *p_mdp, unsigned int state, const double *utilities, double *meu,
              unsigned int *action);
