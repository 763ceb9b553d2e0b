/* The lab's environment, which logs every percept and action, and can stop after any percept. */

static unsigned long long random_state;
static long percepts_left;
static int rubbish, is_spoiling; /* the byte in unset memory, and whether malloc gives it too */

/* A local variable that is read before it is set then holds the same rubbish on every run. */
static void dirty_stack(void) {
    volatile char below[8192];
    for (size_t i = 0; i < sizeof below; i++) below[i] = rubbish;
}

static void call_on_dirty_stack(struct tabmdp_call *call) {
    is_spoiling = 1;
    dirty_stack();
    tabmdp_call_subject(call);
}

static struct tabmdp_fields world(void) { return tabmdp_fields_of(tabmdp_world); }

/* Not from random(), so that an agent that breaks ties with it does not change the world's luck. */
static unsigned successor(struct tabmdp_fields m, unsigned state, unsigned action) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    unsigned found = state;
    double left = (random_state >> 11) * 0x1p-53;
    for (unsigned next = 0; next < m.numStates && left >= 0; next++)
        if (m.transitionProb[next][state][action] > 0)
            left -= m.transitionProb[found = next][state][action];
    return found;
}

static void run_trial(struct tabmdp_fields m) {
    for (unsigned state = m.start; percepts_left-- > 0;) {
        struct tabmdp_call call = {.t_state = state, .t_value = m.rewards[state]};
        tabmdp_log("percept %u\n", state);
        call_on_dirty_stack(&call);
        tabmdp_log("action %u\n", call.t_action);
        if (tabmdp_is_terminal(tabmdp_world, state)) return;
        unsigned i = 0, count = m.numAvailableActions[state];
        while (i < count && m.actions[state][i] != call.t_action) i++;
        if (i == count) percepts_left = 0;
        else state = successor(m, state, call.t_action);
    }
}

REPLACEABLE void environment_run(unsigned trials) {
    keep_output(0);
    while (trials-- && percepts_left > 0) run_trial(world());
    keep_output(1);
}

REPLACEABLE void environment_run_trial(void) { environment_run(1); }
REPLACEABLE void environment_setup(const char *path) { (void)path; }
REPLACEABLE void *environment_get_mdp(void) { return read_model(0); }
REPLACEABLE unsigned environment_get_num_states(void) { return world().numStates; }
REPLACEABLE unsigned environment_get_num_actions(void) { return world().numActions; }
