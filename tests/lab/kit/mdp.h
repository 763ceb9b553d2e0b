/* A minimal kit with the interface of the Grinnell lab. */
#ifndef MDP_H
#define MDP_H

#include <stdio.h>

typedef struct {
    unsigned int numStates, numActions, start;
    double ***transitionProb;
    unsigned int *numAvailableActions;
    unsigned int **actions;
    double *rewards;
    unsigned int *terminal;
} mdp;

mdp *mdp_read(const char *path);
void mdp_free(mdp *p_mdp);
void mdp_read_policy(FILE *file, const mdp *p_mdp, unsigned int *policy);
double **table_of(unsigned int rows, unsigned int columns);
double ***cube_of(unsigned int states, unsigned int actions);

#endif
