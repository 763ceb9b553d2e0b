/* Checking the arrays of a model that comes from a file. */
#ifndef TABMDP_READING_H
#define TABMDP_READING_H

#include "tabmdp.h"

/* Whether a sound model holds only what packing could have put there. */
bool tm_is_canonical(const tm_mdp *mdp, int32_t num_actions, tm_call *call);

#endif
