/* See pure/action_values.py, exploration.py, q_learning.py and sarsa.py. Q is kept by row. */
#include "schedule.h"
#include "simulator.h"
#include "utilities.h"

typedef struct {
    tm_agent agent;
    const tm_mdp *mdp;
    double gamma;
    tm_schedule alpha;
    tm_exploration exploration;
    double *values;        /* [row] */
    int64_t *visits;       /* [state] */
    double *final_rewards; /* [state] */
    int32_t previous;      /* a row, or -1 */
    double previous_reward;
    int64_t tries[]; /* [row] */
} learner;

static void visit(learner *self, int32_t state, double reward) {
    self->visits[state]++;
    if (self->mdp->terminal[state]) self->final_rewards[state] = reward;
}

static double best_value(const learner *self, int32_t state) {
    if (!tm_has_actions(self->mdp, state)) return self->final_rewards[state];
    double best = self->values[self->mdp->first_row[state]];
    TM_ROWS(row, self->mdp, state) best = tm_max(best, self->values[row]);
    return best;
}

/* The exploration function f(Q, N). */
static inline double f(const learner *self, int32_t row, int64_t attempts) {
    return self->tries[row] < attempts ? self->exploration.optimism : self->values[row];
}

static inline bool is_tied(double highest, double value) {
    return value == highest || tm_within_tie(highest - value, tm_max(fabs(highest), fabs(value)), INFINITY);
}

/* One of the rows tied for the highest f(Q, N): any, or without a generator the first. */
static int32_t tied_row(const learner *self, int32_t state, int64_t attempts, double highest,
                        tm_generator *generator) {
    int32_t tied = 0;
    TM_ROWS(row, self->mdp, state) tied += is_tied(highest, f(self, row, attempts));
    int32_t skipped = generator && tied > 1 ? tm_choice(generator, tied) : 0;
    TM_ROWS(row, self->mdp, state)
        if (is_tied(highest, f(self, row, attempts)) && skipped-- == 0) return row;
    return self->mdp->first_row[state];
}

/* A row with the best f(Q, N), in a state that has actions. Most often there is only one. */
TM_INLINE int32_t best_row(const learner *self, int32_t state, int64_t attempts,
                           tm_generator *generator) {
    int32_t best = self->mdp->first_row[state], end = self->mdp->first_row[state + 1];
    double highest = f(self, best, attempts), second = -INFINITY;
    for (int32_t row = best + 1; row < end; row++) {
        double value = f(self, row, attempts);
        best = value > highest ? row : best;
        second = tm_max(second, tm_min(highest, value));
        highest = tm_max(highest, value);
    }
    if (!self->exploration.draw_ties || !is_tied(highest, second)) return best;
    return tied_row(self, state, attempts, highest, generator);
}

static void update(learner *self, double step_reward, double future) {
    if (self->previous < 0) return;
    double alpha = tm_rate(&self->alpha, ++self->tries[self->previous]);
    double sample = self->previous_reward + step_reward + self->gamma * future;
    self->values[self->previous] += alpha * (sample - self->values[self->previous]);
}

/* The row to take; -1 in a state without actions. */
TM_INLINE int32_t choose(learner *self, int32_t state) {
    tm_exploration *exploration = &self->exploration;
    int32_t first = self->mdp->first_row[state], count = self->mdp->first_row[state + 1] - first;
    if (!count) return -1;
    const tm_schedule *epsilon = &exploration->epsilon;
    if (epsilon->first &&
        tm_below_rate(tm_random(&exploration->generator), epsilon, self->visits[state]))
        return first + tm_choice(&exploration->generator, count);
    return best_row(self, state, exploration->attempts, &exploration->generator);
}

static int32_t take(learner *self, int32_t row, double reward) {
    self->previous = row;
    self->previous_reward = reward;
    return row < 0 ? 0 : self->mdp->actions[row];
}

TM_INLINE int32_t q_act(tm_agent *agent, int32_t state, double reward, double step_reward,
                        tm_call *call) {
    (void)call;
    learner *self = (learner *)agent;
    visit(self, state, reward);
    update(self, step_reward, best_value(self, state));
    return take(self, choose(self, state), reward);
}

TM_INLINE int32_t sarsa_act(tm_agent *agent, int32_t state, double reward, double step_reward,
                            tm_call *call) {
    (void)call;
    learner *self = (learner *)agent;
    visit(self, state, reward);
    int32_t row = choose(self, state);
    update(self, step_reward, row < 0 ? reward : self->values[row]);
    return take(self, row, reward);
}

static void end_trial(tm_agent *agent) { ((learner *)agent)->previous = -1; }

TM_DEFINE_RUN_TRIALS(q_run_trials, q_act, end_trial)
TM_DEFINE_RUN_TRIALS(sarsa_run_trials, sarsa_act, end_trial)

static void destroy(tm_agent *agent) {
    free(((learner *)agent)->final_rewards);
    free(agent);
}

tm_agent *tm_new_q_learning(const tm_mdp *mdp, double gamma, tm_schedule alpha,
                            const tm_exploration *exploration, double *values, int64_t *visits) {
    learner *self = calloc(1, sizeof *self + (size_t)mdp->num_rows * sizeof *self->tries);
    double *final_rewards = calloc((size_t)mdp->num_states, sizeof *final_rewards);
    if (!self || !final_rewards) {
        free(self);
        free(final_rewards);
        return NULL;
    }
    *self = (learner){{q_act, end_trial, q_run_trials, destroy}, mdp, gamma, alpha, *exploration,
                      values, visits, final_rewards, .previous = -1};
    return &self->agent;
}

tm_agent *tm_new_sarsa(const tm_mdp *mdp, double gamma, tm_schedule alpha,
                       const tm_exploration *exploration, double *values, int64_t *visits) {
    tm_agent *agent = tm_new_q_learning(mdp, gamma, alpha, exploration, values, visits);
    if (agent) *agent = (tm_agent){sarsa_act, end_trial, sarsa_run_trials, destroy};
    return agent;
}

void tm_best_values(const tm_agent *agent, double *utilities, int32_t *actions, tm_call *call) {
    const learner *self = (const learner *)agent;
    const tm_mdp *mdp = self->mdp;
    TM_EACH(state, mdp->num_states, call) {
        utilities[state] = best_value(self, state);
        actions[state] =
            tm_has_actions(mdp, state) ? mdp->actions[best_row(self, state, 0, NULL)] : 0;
    }
}
