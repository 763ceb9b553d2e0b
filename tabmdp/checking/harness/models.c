/* Models in the student's struct. These replace the folder's own mdp.c, so that a fault in the
   course's code is not blamed on the student's. */
static char *world_path;

/* Each row is a block of its own, so that the sanitizer sees an index past its end. */
REPLACEABLE double **mdp_malloc_state_action(unsigned states, unsigned actions) {
    double **table = calloc(states, sizeof *table);
    for (unsigned s = 0; s < states; s++) table[s] = calloc(actions, sizeof **table);
    return table;
}

REPLACEABLE double ***mdp_malloc_transitions(unsigned states, unsigned actions) {
    double ***table = calloc(states, sizeof *table);
    for (unsigned s = 0; s < states; s++) table[s] = mdp_malloc_state_action(states, actions);
    return table;
}

static double read_number(FILE *file) {
    char word[64];
    return fscanf(file, "%63s", word) == 1 ? atof(word) : -1;
}

/* The job's world, with its rewards and probabilities multiplied by `scale`. */
static void *read_model(double scale) {
    FILE *file = fopen(world_path, "r");
    unsigned states = read_number(file), actions = read_number(file), start = read_number(file);
    struct tabmdp_fields m = {states, actions, start, mdp_malloc_transitions(states, actions)};
    m.numAvailableActions = calloc(states, sizeof(unsigned));
    m.actions = calloc(states, sizeof *m.actions);
    m.rewards = calloc(states, sizeof(double));
    for (unsigned next = 0; next < states; next++)
        for (unsigned s = 0; s < states; s++)
            for (unsigned a = 0; a < actions; a++)
                m.transitionProb[next][s][a] = scale * read_number(file);
    for (unsigned s = 0; s < states; s++) m.numAvailableActions[s] = read_number(file);
    for (unsigned s = 0; s < states; s++) {
        /* A glance at the first action of a wall does no harm in the lab, so it finds a 0 here. */
        m.actions[s] = calloc(m.numAvailableActions[s] ?: 1, sizeof(unsigned));
        for (unsigned i = 0; i < m.numAvailableActions[s]; i++) m.actions[s][i] = read_number(file);
    }
    for (unsigned s = 0; s < states; s++) m.rewards[s] = scale * read_number(file) + 0.0;
    void *model = tabmdp_new_model(m);
    for (int s; (s = read_number(file)) >= 0;) tabmdp_mark_terminal(model, s);
    fclose(file);
    return model;
}

REPLACEABLE void mdp_read_policy(FILE *file, const void *model, unsigned *policy) {
    for (unsigned s = 0; s < tabmdp_fields_of(model).numStates; s++) policy[s] = read_number(file);
}

REPLACEABLE void *mdp_read(const char *path) { return read_model(1); }
REPLACEABLE void mdp_free(void) {} /* the process is about to end anyway */
REPLACEABLE void mdp_free_state_action(void) {}
REPLACEABLE void mdp_free_transitions(void) {}
