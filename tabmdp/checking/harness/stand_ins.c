/* Right versions of the functions that a subject calls. They log their first calls, from which
   the checker finds what went wrong. */
#include "harness.h"

#define LOGGED_CALLS 100
#define LOGGED_STATES 12
#define MOST_SWEEPS 20000 /* a wrongly learned model need not converge */

static int evaluations, has_met_terminal;

static void require_below(unsigned value, unsigned limit, const char *what) {
    if (value < limit) return;
    tabmdp_log("misuse %s %u, but the world has only %u\n", what, value, limit);
    abort();
}

/* Skips impossible successors, so that a wall's utility may be anything, even NaN. */
static double expected(const struct tabmdp_fields *m, unsigned state, const double *utilities,
                       unsigned action) {
    if (!m->numAvailableActions[state]) return 0; /* as the course's calc_eu does */
    require_below(action, m->numActions, "action");
    double sum = 0;
    for (unsigned next = 0; next < m->numStates; next++) {
        double probability = m->transitionProb[next][state][action];
        if (probability != 0) sum += probability * utilities[next];
    }
    return sum;
}

static struct tabmdp_fields look_ahead(const void *model, unsigned state) {
    struct tabmdp_fields m = tabmdp_fields_of(model);
    require_below(state, m.numStates, "state");
    if (tabmdp_is_terminal(model, state) && !has_met_terminal++) tabmdp_log("terminal\n");
    return m;
}

REPLACEABLE double calc_eu(const void *model, unsigned state, const double *utilities,
                           unsigned action) {
    struct tabmdp_fields m = look_ahead(model, state);
    return expected(&m, state, utilities, action);
}

REPLACEABLE void calc_meu(const void *model, unsigned state, const double *utilities, double *meu,
                          unsigned *action) {
    struct tabmdp_fields m = look_ahead(model, state);
    double best = 0;
    unsigned best_action = 0;
    for (unsigned i = 0; i < m.numAvailableActions[state]; i++) {
        double value = expected(&m, state, utilities, m.actions[state][i]);
        if (i == 0 || value > best) best = value, best_action = m.actions[state][i];
    }
    if (meu) *meu = best;
    if (action) *action = best_action;
}

/* What an agent has learned: state=reward and next,state,action=probability, but for zeros. */
static void log_model(struct tabmdp_fields m) {
    tabmdp_log("model");
    for (unsigned s = 0; s < m.numStates; s++) {
        if (m.rewards[s] != 0) tabmdp_log(" %u=%.9g", s, m.rewards[s]);
        for (unsigned t = 0; t < m.numStates; t++)
            for (unsigned a = 0; a < m.numActions; a++)
                if (m.transitionProb[t][s][a] != 0)
                    tabmdp_log(" %u,%u,%u=%.9g", t, s, a, m.transitionProb[t][s][a]);
    }
    tabmdp_log("\n");
}

REPLACEABLE void policy_evaluation(const unsigned *policy, const void *model, double epsilon,
                                   double discount, double *utilities) {
    struct tabmdp_fields m = tabmdp_fields_of(model);
    if (evaluations++ < LOGGED_CALLS) {
        tabmdp_log("evaluation %.17g %.17g", epsilon, discount);
        tabmdp_log_vectors(m.numStates, utilities, policy);
        if (model != tabmdp_world && m.numStates <= LOGGED_STATES) log_model(m);
    }
    double updated[m.numStates], delta = INFINITY;
    for (int sweep = 0; sweep < MOST_SWEEPS && delta > epsilon; sweep++) {
        delta = 0;
        for (unsigned s = 0; s < m.numStates; s++) {
            updated[s] = m.rewards[s];
            if (!tabmdp_is_terminal(model, s))
                updated[s] += discount * expected(&m, s, utilities, policy[s]);
            delta = fmax(delta, fabs(updated[s] - utilities[s]));
        }
        for (unsigned s = 0; s < m.numStates; s++) utilities[s] = updated[s];
        if (delta > 1e30) return;
    }
}
