/* The agents, and the trials that they learn from. */
#ifndef TABMDP_AGENTS_H
#define TABMDP_AGENTS_H

#include "tabmdp.h"

/* ---- simulator.h and guards/trials.c ---- */

typedef struct {
    int32_t num_starts;
    const int32_t *starts;    /* [start] */
    const double *thresholds; /* [start - 1] the running sum of their chances */
    int64_t max_steps, work; /* the second is about what one move costs */
    bool must_end;           /* reaching max_steps is then TM_ENDLESS_TRIAL */
    const double *adversary; /* [state] what it minimises; unused at rho = 1 */
    const uint8_t *stop;     /* another thread sets it to interrupt the run */
} tm_trials;

/* Whether a terminal stays within reach wherever the policy, or with NULL any policy, leads. */
bool tm_trials_can_end(const tm_mdp *mdp, const int32_t *policy, const tm_trials *rules,
                       tm_call *call);

/* ---- The agents, a file each ---- */

typedef struct {
    int64_t n; /* 0 in a free slot */
    double rate;
} tm_answer;

typedef struct {
    double first, scale, power;
    void *function;                           /* a function of n in Python instead, or NULL */
    double (*ask)(void *function, int64_t n); /* negative if it failed */
    tm_answer *answers;                       /* [n & last_slot] its latest ones */
    int64_t last_slot;
} tm_schedule;

typedef struct {
    double R_plus;
    int64_t N_e;
    tm_schedule epsilon;
    tm_generator generator;
    bool draw_ties;
} tm_exploration;

typedef struct tm_agent tm_agent;

/* Learn from a percept, and return an action that is available in `s_new`. */
typedef int32_t (*tm_act)(tm_agent *self, int32_t s_new, double r_new, double paid, tm_call *call);

/* What TM_DEFINE_AGENT makes of an agent's file. `run_trials` returns the moves made. */
typedef struct {
    tm_act act;
    void (*end_trial)(tm_agent *self, tm_call *call);
    int64_t (*run_trials)(const tm_mdp *mdp, tm_agent *self, int64_t trials, const tm_trials *rules,
                          tm_generator *generator, tm_call *call);
} tm_agent_kind;

extern const tm_agent_kind tm_passive_adp, tm_passive_td, tm_direct_estimation, tm_q_learning,
    tm_sarsa, tm_dyna_q, tm_active_adp, tm_counter;

/* The caller fills in what the agent's kind uses. The tables begin as zeros, and `s` as -1. */
struct tm_agent {
    const tm_mdp *world;
    const int32_t *pi; /* [state] actions */
    double gamma, epsilon;
    tm_schedule alpha;
    tm_exploration exploration;
    int32_t planning_steps;
    double earned;       /* the sum of the rewards perceived, for the simulator */
    int64_t *visits;     /* [state] this one included */
    double *U;           /* [state]; beside Q it holds the figure's Q[s, None] */
    double *Q;           /* [row] */
    int64_t *N_s, *N_sa; /* [state], [row] */
    int32_t s, row;      /* the previous state, or -1; and the row of the action taken there */
    double r;            /* its reward */
    void *grown;         /* whatever else it keeps, as it learns ... */
    tm_call memory;      /* ... in scratch memory, which the caller releases */
};

/* Sets U to each state's best Q, and `pi` to the first action tied for it. */
void tm_best_values(tm_agent *self, int32_t *pi, tm_call *call);

/* ---- learned_model.c: ADP's `grown` ---- */

/* An ordinary model over the states seen so far, numbered in the order of their first visit
 * ("places"), so that memory and sweeps follow what the agent has seen. */
typedef struct {
    tm_mdp mdp;        /* a view of the arrays below; a place's distribution has its number */
    int32_t *place_of; /* [state] its place + 1; 0 if unseen */
    int32_t *states, *pi, *first_row, *first_entry; /* [place] */
    double *R, *U, *N_sa;                           /* [place] */
    int32_t *distribution;                          /* [row] */
    double *r;                                      /* [row] */
    int32_t *successors;                            /* [entry] */
    double *N_s_sa, *P;                             /* [entry] */
    int32_t capacity;
    tm_watch watch;
    bool finite, changed; /* at gamma = 1, whether it can be evaluated, unless it has changed */
} tm_learned_model;

/* ---- guards/seen.c: see pure/guards/seen.py ---- */

/* Fills the beginning of three arrays [state], and returns how far. */
int32_t tm_gather_seen(const tm_agent *self, bool by_place, int32_t *states, double *estimates,
                       int64_t *visits, tm_call *call);

/* ---- guards/counting.c: see Tally in pure/guards/counting.py ---- */

typedef struct {
    int32_t num_places;
    int64_t num_entries;
    int32_t *states, *successors;
    int64_t *visits, *starts, *first_entry;
    double *rewards, *frequencies, *paid;
} tm_tally;

/* The first sets the two sizes. The caller then provides zeroed arrays for the second. */
void tm_size_tally(const tm_agent *counter, tm_tally *tally);
void tm_fill_tally(const tm_agent *counter, tm_tally *tally, tm_call *call);

#endif
