/* See pure/estimates.py, pure/passive_td.py and pure/direct_estimation.py. */
#include "schedule.h"
#include "simulator.h"

typedef struct {
    int32_t state;
    double reward, step_reward;
} percept;

typedef struct {
    tm_agent agent;
    const uint8_t *terminal; /* [state] */
    const int32_t *actions;  /* [state] the policy */
    double gamma;
    tm_schedule alpha;
    double *estimates; /* [state] */
    int64_t *visits;   /* [state] */
    percept previous;  /* TD's; its state is -1 between trials */
    percept *trial;    /* direct estimation's */
    size_t length, capacity;
    int64_t samples[]; /* [state] */
} learner;

static void visit(learner *self, int32_t state, double reward) {
    if (!self->visits[state]++) self->estimates[state] = reward;
}

static void update(learner *self, int32_t state, double sample) {
    double alpha = tm_rate(&self->alpha, ++self->samples[state]);
    self->estimates[state] += alpha * (sample - self->estimates[state]);
}

/* ---- Temporal differences ---- */

TM_INLINE int32_t td_act(tm_agent *agent, int32_t state, double reward, double step_reward,
                         tm_call *call) {
    (void)call;
    learner *self = (learner *)agent;
    visit(self, state, reward);
    if (self->previous.state >= 0)
        update(self, self->previous.state,
               self->previous.reward + step_reward + self->gamma * self->estimates[state]);
    self->previous.state = self->terminal[state] ? -1 : state;
    self->previous.reward = reward;
    return self->actions[state];
}

static void td_end_trial(tm_agent *agent) { ((learner *)agent)->previous.state = -1; }

TM_DEFINE_RUN_TRIALS(td_run_trials, td_act, td_end_trial)

/* ---- Direct estimation ---- */

static void direct_end_trial(tm_agent *agent) {
    learner *self = (learner *)agent;
    if (!self->length) return;
    const percept *later = &self->trial[self->length - 1];
    for (double to_go = self->estimates[later->state]; later > self->trial; later--) {
        to_go = later[-1].reward + later->step_reward + self->gamma * to_go;
        update(self, later[-1].state, to_go);
    }
    self->length = 0;
}

TM_INLINE int32_t direct_act(tm_agent *agent, int32_t state, double reward, double step_reward,
                             tm_call *call) {
    learner *self = (learner *)agent;
    if (self->length == self->capacity) {
        percept *longer = realloc(self->trial, (2 * self->capacity + 64) * sizeof *longer);
        if (!longer) {
            tm_fail(call, TM_NO_MEMORY);
            return 0;
        }
        self->trial = longer;
        self->capacity = 2 * self->capacity + 64;
    }
    visit(self, state, reward);
    self->trial[self->length++] = (percept){state, reward, step_reward};
    if (self->terminal[state]) direct_end_trial(agent);
    return self->actions[state];
}

TM_DEFINE_RUN_TRIALS(direct_run_trials, direct_act, direct_end_trial)

/* ---- Both ---- */

static void destroy(tm_agent *agent) {
    free(((learner *)agent)->trial);
    free(agent);
}

tm_agent *tm_new_passive_td(int32_t num_states, const uint8_t *terminal, const int32_t *actions,
                            double gamma, tm_schedule alpha, double *estimates, int64_t *visits) {
    learner *self = calloc(1, sizeof *self + (size_t)num_states * sizeof *self->samples);
    if (!self) return NULL;
    *self = (learner){{td_act, td_end_trial, td_run_trials, destroy}, terminal, actions, gamma,
                      alpha, estimates, visits, .previous.state = -1};
    return &self->agent;
}

tm_agent *tm_new_direct_estimation(int32_t num_states, const uint8_t *terminal,
                                   const int32_t *actions, double gamma, tm_schedule alpha,
                                   double *estimates, int64_t *visits) {
    tm_agent *agent =
        tm_new_passive_td(num_states, terminal, actions, gamma, alpha, estimates, visits);
    if (agent) *agent = (tm_agent){direct_act, direct_end_trial, direct_run_trials, destroy};
    return agent;
}

int32_t tm_gather_seen(int32_t num_states, const double *estimates, const int64_t *visits,
                       int32_t *states, double *their_estimates, int64_t *their_visits,
                       tm_call *call) {
    int32_t count = 0;
    TM_EACH(state, num_states, call) if (visits[state]) {
        states[count] = state;
        their_estimates[count] = estimates[state];
        their_visits[count++] = visits[state];
    }
    return count;
}
