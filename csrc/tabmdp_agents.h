/* The agents beside passive ADP. Each constructor gives NULL without memory. The arrays that it is
 * given must outlive the agent, and those that the agent writes must begin as zeros. */
#ifndef TABMDP_AGENTS_H
#define TABMDP_AGENTS_H

#include "tabmdp.h"

/* See pure/schedule.py. */
typedef struct {
    double first, scale, power;
} tm_schedule;

/* ---- estimates.c. Every array is [state]. ---- */

tm_agent *tm_new_passive_td(int32_t num_states, const uint8_t *terminal, const int32_t *actions,
                            double gamma, tm_schedule alpha, double *estimates, int64_t *visits);
tm_agent *tm_new_direct_estimation(int32_t num_states, const uint8_t *terminal,
                                   const int32_t *actions, double gamma, tm_schedule alpha,
                                   double *estimates, int64_t *visits);
/* See pure/guards/seen.py. Fills the beginning of the last three arrays, and returns how far. */
int32_t tm_gather_seen(int32_t num_states, const double *estimates, const int64_t *visits,
                       int32_t *states, double *their_estimates, int64_t *their_visits,
                       tm_call *call);

/* ---- action_values.c. `values` is Q, [row]; `visits` is [state]. ---- */

typedef struct {
    tm_schedule epsilon;
    int64_t attempts;
    double optimism;
    bool draw_ties;
    tm_generator generator;
} tm_exploration;

tm_agent *tm_new_q_learning(const tm_mdp *mdp, double gamma, tm_schedule alpha,
                            const tm_exploration *exploration, double *values, int64_t *visits);
tm_agent *tm_new_sarsa(const tm_mdp *mdp, double gamma, tm_schedule alpha,
                       const tm_exploration *exploration, double *values, int64_t *visits);
/* Each state's best value, and the first action tied for it. */
void tm_best_values(const tm_agent *agent, double *utilities, int32_t *actions, tm_call *call);

/* ---- counting.c: see Tally in pure/guards/counting.py ---- */

typedef struct {
    int32_t num_places;
    int64_t num_entries;
    int32_t *states, *successors;
    int64_t *visits, *starts, *first_entry;
    double *rewards, *frequencies, *paid;
} tm_tally;

tm_agent *tm_new_counter(int32_t num_states, const uint8_t *terminal, const int32_t *actions);
/* The first sets the two sizes. The caller then provides zeroed arrays for the second. */
void tm_size_tally(const tm_agent *counter, tm_tally *tally);
void tm_fill_tally(const tm_agent *counter, tm_tally *tally, tm_call *call);

#endif
