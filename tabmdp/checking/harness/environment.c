/* The lab's environment, which logs every percept and action, and can stop after any percept. */
#include "harness.h"

static unsigned long long random_state;
static long percepts_left;

void tabmdp_plan_trials(unsigned long long seed, long percepts) {
    random_state = seed;
    percepts_left = percepts;
}

/* Not random(), so that an agent that breaks ties with it does not change the world's luck. */
static double uniform(void) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (random_state >> 11) * 0x1p-53;
}

static int is_available(struct tabmdp_fields m, unsigned state, unsigned action) {
    for (unsigned i = 0; i < m.numAvailableActions[state]; i++)
        if (m.actions[state][i] == action) return 1;
    return 0;
}

static unsigned successor(struct tabmdp_fields m, unsigned state, unsigned action) {
    unsigned found = state;
    double left = uniform();
    for (unsigned next = 0; next < m.numStates && left >= 0; next++)
        if (m.transitionProb[next][state][action] > 0)
            left -= m.transitionProb[found = next][state][action];
    return found;
}

static void run_trial(struct tabmdp_fields m) {
    for (unsigned state = m.start; percepts_left-- > 0;) {
        struct tabmdp_call call = {.t_state = state, .t_value = m.rewards[state]};
        tabmdp_log("percept %u\n", state);
        tabmdp_call_on_dirty_stack(&call);
        tabmdp_log("action %u\n", call.t_action);
        if (tabmdp_is_terminal(tabmdp_world, state)) return;
        if (is_available(m, state, call.t_action))
            state = successor(m, state, call.t_action);
        else
            percepts_left = 0;
    }
}

REPLACEABLE void environment_run(unsigned trials) {
    tabmdp_keep_output(0);
    while (trials-- && percepts_left > 0) run_trial(tabmdp_fields_of(tabmdp_world));
    tabmdp_log("ran\n");
    tabmdp_keep_output(1);
}

REPLACEABLE void environment_run_trial(void) { environment_run(1); }

REPLACEABLE void environment_setup(const char *path) { (void)path; }

REPLACEABLE void *environment_get_mdp(void) { return tabmdp_copy_model(tabmdp_world, 0); }

REPLACEABLE unsigned environment_get_num_states(void) {
    return tabmdp_fields_of(tabmdp_world).numStates;
}

REPLACEABLE unsigned environment_get_num_actions(void) {
    return tabmdp_fields_of(tabmdp_world).numActions;
}
