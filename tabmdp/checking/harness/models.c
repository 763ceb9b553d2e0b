/* Models in the student's struct. These replace the folder's own mdp.c, so that a fault in the
   course's code is not blamed on the student's. */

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

static struct tabmdp_fields zeroed_fields(unsigned states, unsigned actions, unsigned start) {
    struct tabmdp_fields m = {states, actions, start, mdp_malloc_transitions(states, actions)};
    m.numAvailableActions = calloc(states, sizeof(unsigned));
    m.actions = calloc(states, sizeof *m.actions);
    m.rewards = calloc(states, sizeof(double));
    return m;
}

/* A glance at the first action of a wall does no harm in the lab, so it finds a 0 here. */
static unsigned *action_list(unsigned count) { return calloc(count ? count : 1, sizeof(unsigned)); }

static double read_number(FILE *file) {
    char word[64];
    return fscanf(file, "%63s", word) == 1 ? atof(word) : -1;
}

static void *read_model(const char *path) {
    FILE *file = fopen(path, "r");
    unsigned states = read_number(file), actions = read_number(file), start = read_number(file);
    struct tabmdp_fields m = zeroed_fields(states, actions, start);
    for (unsigned next = 0; next < states; next++)
        for (unsigned s = 0; s < states; s++)
            for (unsigned a = 0; a < actions; a++) m.transitionProb[next][s][a] = read_number(file);
    for (unsigned s = 0; s < states; s++) m.numAvailableActions[s] = read_number(file);
    for (unsigned s = 0; s < states; s++) {
        m.actions[s] = action_list(m.numAvailableActions[s]);
        for (unsigned i = 0; i < m.numAvailableActions[s]; i++) m.actions[s][i] = read_number(file);
    }
    for (unsigned s = 0; s < states; s++) m.rewards[s] = read_number(file);
    void *model = tabmdp_new_model(m);
    for (int s; (s = read_number(file)) >= 0;) tabmdp_mark_terminal(model, s);
    fclose(file);
    return model;
}

/* Without its numbers, the copy's rewards and probabilities are zero. */
static void *copy_model(const void *model, int with_numbers) {
    struct tabmdp_fields from = tabmdp_fields_of(model);
    struct tabmdp_fields to = zeroed_fields(from.numStates, from.numActions, from.start);
    void *copy = tabmdp_new_model(to);
    for (unsigned s = 0; s < from.numStates; s++) {
        unsigned count = to.numAvailableActions[s] = from.numAvailableActions[s];
        to.actions[s] = memcpy(action_list(count), from.actions[s], count * sizeof(unsigned));
        if (tabmdp_is_terminal(model, s)) tabmdp_mark_terminal(copy, s);
        if (!with_numbers) continue;
        to.rewards[s] = from.rewards[s];
        for (unsigned next = 0; next < from.numStates; next++)
            memcpy(to.transitionProb[next][s], from.transitionProb[next][s],
                   from.numActions * sizeof(double));
    }
    return copy;
}

REPLACEABLE void mdp_read_policy(FILE *file, const void *model, unsigned *policy) {
    for (unsigned s = 0; s < tabmdp_fields_of(model).numStates; s++) policy[s] = read_number(file);
}

REPLACEABLE void *mdp_read(const char *path) { return copy_model(tabmdp_world, 1); }
REPLACEABLE void *mdp_duplicate(const void *model) { return copy_model(model, 1); }
REPLACEABLE void mdp_free(void) {} /* the process is about to end anyway */
REPLACEABLE void mdp_free_state_action(void) {}
REPLACEABLE void mdp_free_transitions(void) {}
