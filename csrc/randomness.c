/* The generators are inline, in internal.h. Python seeds them: see pure/randomness.py. */
#include "internal.h"

void tm_random_policy(const tm_mdp *mdp, tm_generator *generator, int32_t *policy, tm_call *call) {
    TM_EACH(state, mdp->num_states, call) {
        int32_t first = mdp->first_row[state], count = mdp->first_row[state + 1] - first;
        int32_t position = tm_choice(generator, count ? count : 1); /* draws for every state */
        policy[state] = count ? first + position : -1;
    }
}
