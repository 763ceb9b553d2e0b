#include "mdp.h"

#include <stdlib.h>

double **table_of(unsigned int rows, unsigned int columns) {
    double **table = malloc(rows * sizeof *table);
    for (unsigned int row = 0; row < rows; row++) table[row] = calloc(columns, sizeof(double));
    return table;
}

double ***cube_of(unsigned int states, unsigned int actions) {
    double ***cube = malloc(states * sizeof *cube);
    for (unsigned int s = 0; s < states; s++) cube[s] = table_of(states, actions);
    return cube;
}

static double next(FILE *file) {
    double number;
    return fscanf(file, "%lf", &number) == 1 ? number : -1;
}

mdp *mdp_read(const char *path) {
    FILE *file = fopen(path, "r");
    mdp *m = malloc(sizeof *m);
    unsigned int n = m->numStates = next(file), s, t, a;
    m->numActions = next(file);
    m->start = next(file);
    m->transitionProb = cube_of(n, m->numActions);
    m->numAvailableActions = calloc(n, sizeof(unsigned int));
    m->actions = calloc(n, sizeof *m->actions);
    m->rewards = calloc(n, sizeof(double));
    m->terminal = calloc(n, sizeof *m->terminal);
    for (t = 0; t < n; t++)
        for (s = 0; s < n; s++)
            for (a = 0; a < m->numActions; a++) m->transitionProb[t][s][a] = next(file);
    for (s = 0; s < n; s++) m->numAvailableActions[s] = next(file);
    for (s = 0; s < n; s++) {
        m->actions[s] = calloc(m->numActions, sizeof(unsigned int));
        for (a = 0; a < m->numAvailableActions[s]; a++) m->actions[s][a] = next(file);
    }
    for (s = 0; s < n; s++) m->rewards[s] = next(file);
    for (int last; (last = next(file)) >= 0;) m->terminal[last] = 1;
    fclose(file);
    return m;
}

void mdp_free(mdp *p_mdp) { free(p_mdp); }

void mdp_read_policy(FILE *file, const mdp *p_mdp, unsigned int *policy) {
    for (unsigned int s = 0; s < p_mdp->numStates; s++) policy[s] = next(file);
}
