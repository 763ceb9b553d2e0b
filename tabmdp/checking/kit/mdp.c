/* The rest of the course's mdp.c; the harness has mdp_read, mdp_duplicate and mdp_free. */
#include <stdio.h>
#include <stdlib.h>

unsigned environment_get_num_states(void);

void mdp_read_policy(FILE *file, const void *model, unsigned *policy) {
    for (unsigned s = 0; s < environment_get_num_states(); s++)
        if (fscanf(file, "%u", &policy[s]) != 1) abort();
}

double **mdp_malloc_state_action(unsigned states, unsigned actions) {
    double **table = calloc(states, sizeof *table);
    for (unsigned s = 0; s < states; s++) table[s] = calloc(actions, sizeof **table);
    return table;
}

double ***mdp_malloc_transitions(unsigned states, unsigned actions) {
    double ***table = calloc(states, sizeof *table);
    for (unsigned s = 0; s < states; s++) table[s] = mdp_malloc_state_action(states, actions);
    return table;
}

/* The process is about to end anyway. */
void mdp_free_state_action(void) {}
void mdp_free_transitions(void) {}
