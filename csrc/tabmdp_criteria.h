/* The sweeps behind the finite horizon and the average reward: see tabmdp/solving/sweeps.py. */
#ifndef TABMDP_CRITERIA_H
#define TABMDP_CRITERIA_H

#include "tabmdp.h"

/* One Bellman update of every state, and the action that it takes. All vectors are [state]. */
void tm_stage(const tm_mdp *mdp, double gamma, const double *later, double *utilities,
              int32_t *actions, tm_call *call);

/* `count` steps of relative value iteration, which hold the bias of `anchor` at 0. Leaves in
 * `gains` what one more undiscounted update would add to each state. */
void tm_relative_sweeps(const tm_mdp *mdp, int64_t count, double step, int32_t anchor,
                        double *bias, double *gains, tm_call *call);

#endif
