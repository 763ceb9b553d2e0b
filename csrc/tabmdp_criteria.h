/* The sweeps behind the finite horizon and the average reward: see tabmdp/solving/sweeps.py. */
#ifndef TABMDP_CRITERIA_H
#define TABMDP_CRITERIA_H

#include "tabmdp.h"

/* `count` steps of relative value iteration, which hold the bias of `anchor` at 0. Leaves in
 * `gains` what one more undiscounted update would add to each state. */
void tm_relative_sweeps(const tm_mdp *mdp, int64_t count, double step, int32_t anchor,
                        double *bias, double *gains, tm_call *call);

#endif
