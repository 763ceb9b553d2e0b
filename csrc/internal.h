/* What the C files share and Python does not see. */
#ifndef TM_INTERNAL_H
#define TM_INTERNAL_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tabmdp.h"

/* ---- call.c ---- */

bool tm_poll(tm_call *call);
void tm_fail(tm_call *call, tm_status status);
/* Zeroed memory that lasts until tm_release. NULL once the call has failed. */
void *tm_scratch(tm_call *call, size_t count, size_t size);
/* Fresh memory is several times cheaper to touch in huge pages. */
void tm_prefer_huge_pages(void *memory, size_t bytes);

#define TM_NEW(call, type, count) ((type *)tm_scratch(call, (size_t)(count), sizeof(type)))

/* Account for about `work` memory accesses. True if the caller must stop. */
static inline bool tm_spend(tm_call *call, int64_t work) {
    return (call->budget -= work) < 0 && tm_poll(call);
}

/* A loop over 0 .. count - 1 that ends early, or never starts, once the call has failed. */
#define TM_EACH(index, count, call) \
    for (int32_t index = 0; index < (count) && !tm_spend(call, 1); index++)

/* ---- Reading a model ---- */

#define TM_ROWS(row, mdp, state) \
    for (int32_t row = (mdp)->first_row[state]; row < (mdp)->first_row[(state) + 1]; row++)

#define TM_ENTRIES(entry, mdp, row) \
    for (int32_t entry = tm_begin(mdp, row), entry##_end = tm_end(mdp, row); entry < entry##_end; \
         entry++)

static inline int32_t tm_begin(const tm_mdp *mdp, int32_t row) {
    return mdp->first_entry[mdp->distribution[row]];
}

static inline int32_t tm_end(const tm_mdp *mdp, int32_t row) {
    return mdp->first_entry[mdp->distribution[row] + 1];
}

static inline bool tm_has_actions(const tm_mdp *mdp, int32_t state) {
    return mdp->first_row[state] < mdp->first_row[state + 1];
}

static inline double tm_action_reward(const tm_mdp *mdp, int32_t row) {
    return mdp->action_rewards ? mdp->action_rewards[row] : 0.0;
}

/* About how many entries one Bellman update reads, for tm_spend. */
static inline int64_t tm_work_per_state(const tm_mdp *mdp) {
    int64_t rows = mdp->num_rows / mdp->num_states + 1;
    return rows * (mdp->num_entries / ((int64_t)mdp->num_distributions + 1) + 1);
}

/* The pair's row, or -1 if the action is not available. */
int32_t tm_find_row(const tm_mdp *mdp, int32_t state, int32_t action);

/* Unlike fmin and fmax, these are single instructions. */
static inline double tm_min(double a, double b) { return b < a ? b : a; }
static inline double tm_max(double a, double b) { return b > a ? b : a; }

/* ---- randomness.c ---- */

static inline double tm_random(tm_generator *generator) {
    if (generator->lab) {
        uint32_t oldest = generator->oldest;
        generator->words[oldest] += generator->words[(oldest + 28) % 31];
        generator->oldest = (oldest + 1) % 31;
        return (generator->words[oldest] >> 1) / 2147483647.0;
    }
    uint64_t bits = generator->state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
    return (double)(int64_t)((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

/* One of 0 .. count - 1. */
static inline int32_t tm_choice(tm_generator *generator, int32_t count) {
    int32_t position = (int32_t)(tm_random(generator) * count);
    return position < count ? position : count - 1;
}

/* The first position at which the running sum exceeds a uniform draw, or else the last. */
static inline int32_t tm_pick(tm_generator *generator, const double *chances, int32_t count) {
    double draw = tm_random(generator), total = 0.0;
    int32_t position = 0;
    while (position < count - 1 && !((total += chances[position]) > draw)) position++;
    return position;
}

#endif
