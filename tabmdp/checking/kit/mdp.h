/* The files here stand in for the course's, in a folder that holds only the student's own.
   A function that the file being compiled declares is left without parameters, to fit any const. */
#ifndef TABMDP_KIT_MDP_H
#define TABMDP_KIT_MDP_H

#include <stdio.h>

typedef struct {
    unsigned int numStates, numActions, start;
    double ***transitionProb; /* [next][state][action] */
    unsigned int *numAvailableActions;
    unsigned int **actions;
    double *rewards;
    unsigned int *terminal;
} mdp;

mdp *mdp_read(const char *path);
mdp *mdp_duplicate(const mdp *model);
void mdp_free(mdp *model);
void mdp_read_policy(FILE *file, const mdp *model, unsigned int *policy);
double ***mdp_malloc_transitions(unsigned int states, unsigned int actions);
double **mdp_malloc_state_action(unsigned int states, unsigned int actions);
void mdp_free_transitions();
void mdp_free_state_action();

#endif
