/* See pure/passive_adp.py and pure/learned_model.py.
 *
 * The learned model is an ordinary tm_mdp over the states seen so far, numbered in the order of
 * their first visit ("places"). So memory and sweeps follow what the agent has seen.
 */
#include "convergence.h"
#include "simulator.h"

typedef struct {
    tm_agent agent;
    int32_t num_states;
    const uint8_t *terminal; /* [state] */
    const int32_t *actions;  /* [state] the policy */
    int32_t *place_of;       /* [state] its place + 1; 0 if unseen */
    double gamma, epsilon;
    int32_t previous; /* a place, or -1 */
    bool finite;      /* at gamma = 1, whether the model can be evaluated ... */
    bool changed;     /* ... unless its shape or rewards have changed since */

    int32_t num_places, num_rows, num_entries, capacity;
    /* [place]; a place's distribution has the same number, and is empty until it has been left */
    double *rewards, *estimates, *tries, *spare;
    int32_t *first_row, *first_entry, *policy;
    /* [row] */
    int32_t *distribution;
    double *mean_paid;
    /* [entry] */
    int32_t *successors;
    double *results, *probabilities;
} adp;

#define ARRAYS(X) \
    X(rewards) X(estimates) X(tries) X(spare) X(first_row) X(first_entry) X(policy) \
    X(distribution) X(mean_paid) X(successors) X(results) X(probabilities)

/* Room for one more place, row and entry. Only `spare` needs twice the places. */
static bool make_room(adp *self) {
    int64_t needed = 2 * (int64_t)self->num_places + self->num_entries + 4;
    if (needed <= self->capacity) return true;
    if (needed > INT32_MAX / 2) return false;
#define GROW(array) \
    { \
        void *larger = realloc(self->array, 2 * (size_t)needed * sizeof *self->array); \
        if (!larger) return false; \
        self->array = larger; \
    }
    ARRAYS(GROW)
    self->capacity = (int32_t)(2 * needed);
    return true;
}

#define INSERT(array, length, position, value) \
    (memmove((array) + (position) + 1, (array) + (position), \
             (size_t)((length) - (position)) * sizeof *(array)), \
     (array)[position] = (value))

static int32_t add_place(adp *self, double reward) {
    int32_t place = self->num_places++;
    self->rewards[place] = self->estimates[place] = reward;
    self->tries[place] = 0;
    self->policy[place] = -1;
    self->first_row[place] = self->first_row[place + 1] = self->num_rows;
    self->first_entry[place] = self->first_entry[place + 1] = self->num_entries;
    return place;
}

static void add_row(adp *self, int32_t place) {
    int32_t row = self->policy[place] = self->first_row[place];
    INSERT(self->distribution, self->num_rows, row, place);
    INSERT(self->mean_paid, self->num_rows, row, 0.0);
    self->num_rows++;
    for (int32_t later = place + 1; later <= self->num_places; later++) {
        self->first_row[later]++;
        if (later < self->num_places && self->policy[later] >= 0) self->policy[later]++;
    }
}

static void add_entry(adp *self, int32_t place, int32_t successor) {
    int32_t entry = self->first_entry[place + 1];
    INSERT(self->successors, self->num_entries, entry, successor);
    INSERT(self->results, self->num_entries, entry, 0.0);
    INSERT(self->probabilities, self->num_entries, entry, 0.0);
    self->num_entries++;
    for (int32_t later = place + 1; later <= self->num_places; later++) self->first_entry[later]++;
    self->changed = true;
}

static void count(adp *self, int32_t place, int32_t successor, double paid) {
    if (self->policy[place] < 0) add_row(self, place);
    int32_t entry = self->first_entry[place];
    while (entry < self->first_entry[place + 1] && self->successors[entry] != successor) entry++;
    if (entry == self->first_entry[place + 1]) add_entry(self, place, successor);

    double tries = ++self->tries[place], *mean = &self->mean_paid[self->policy[place]];
    self->results[entry]++;
    self->changed |= paid != *mean;
    *mean += (paid - *mean) / tries;
    for (entry = self->first_entry[place]; entry < self->first_entry[place + 1]; entry++)
        self->probabilities[entry] = self->results[entry] / tries;
}

static bool is_finite(adp *self, const tm_mdp *model, tm_call *call) {
    if (self->changed) {
        uint8_t *fates = (uint8_t *)self->spare;
        tm_fates(model, NULL, fates, call);
        self->finite = true;
        TM_EACH(place, self->num_places, call) self->finite &= fates[place] <= TM_RESTING;
        self->changed = call->status != TM_OK;
    }
    return self->finite;
}

static int32_t act(tm_agent *agent, int32_t state, double reward, double step_reward,
                   tm_call *call) {
    adp *self = (adp *)agent;
    if (!make_room(self)) {
        tm_fail(call, TM_NO_MEMORY);
        return 0;
    }
    if (!self->place_of[state]) self->place_of[state] = add_place(self, reward) + 1;
    int32_t place = self->place_of[state] - 1;
    if (self->previous >= 0) count(self, self->previous, place, step_reward);

    const tm_mdp model = {
        .num_states = self->num_places,
        .num_rows = self->num_rows,
        .num_distributions = self->num_places,
        .num_entries = self->num_entries,
        .rho = 1.0,
        .rewards = self->rewards,
        .first_row = self->first_row,
        .action_rewards = self->mean_paid,
        .distribution = self->distribution,
        .first_entry = self->first_entry,
        .successors = self->successors,
        .probabilities = self->probabilities,
    };
    if (self->gamma < 1 || is_finite(self, &model, call)) {
        tm_sweeps sweeps = {tm_evaluation_sweep, &model, self->policy, self->gamma, self->spare,
                            call};
        tm_converge(&sweeps, self->epsilon, self->estimates);
    }
    self->previous = self->terminal[state] ? -1 : place;
    return self->actions[state];
}

static void end_trial(tm_agent *agent) { ((adp *)agent)->previous = -1; }

TM_DEFINE_RUN_TRIALS(run_trials, act, end_trial)

static void destroy(tm_agent *agent) {
    adp *self = (adp *)agent;
#define FREE(array) free(self->array);
    ARRAYS(FREE)
    free(self->place_of);
    free(self);
}

tm_agent *tm_new_passive_adp(int32_t num_states, const uint8_t *terminal, const int32_t *actions,
                             double gamma, double epsilon) {
    adp *self = malloc(sizeof *self);
    int32_t *place_of = calloc((size_t)num_states, sizeof *place_of);
    if (!self || !place_of) {
        free(self);
        free(place_of);
        return NULL;
    }
    *self = (adp){{act, end_trial, run_trials, destroy}, num_states, terminal, actions, place_of,
                  gamma, epsilon, .previous = -1, .finite = true};
    return &self->agent;
}

void tm_passive_adp_utilities(const tm_agent *agent, double *utilities) {
    const adp *self = (const adp *)agent;
    for (int32_t state = 0; state < self->num_states; state++)
        utilities[state] = self->place_of[state] ? self->estimates[self->place_of[state] - 1] : NAN;
}
