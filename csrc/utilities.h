/* One step of lookahead, by row: see pure/utilities.py. Inline, since every sweep is made of it. */
#ifndef TM_UTILITIES_H
#define TM_UTILITIES_H

#include "internal.h"

static const double TM_TIE = 1e-12;

static inline double tm_expected_utility(const tm_mdp *mdp, int32_t row, const double *utilities) {
    ptrdiff_t at = tm_begin(mdp, row), end = tm_end(mdp, row); /* a row is never empty */
    double average = mdp->probabilities[at] * utilities[mdp->successors[at]];
    while (++at < end) average += mdp->probabilities[at] * utilities[mdp->successors[at]];
    if (mdp->rho == 1) return average;
    double worst = INFINITY;
    TM_ENTRIES(entry, mdp, row) worst = tm_min(worst, utilities[mdp->successors[entry]]);
    return mdp->rho == 0 ? worst : (1 - mdp->rho) * worst + mdp->rho * average;
}

static inline double tm_lookahead(const tm_mdp *mdp, int32_t row, const double *utilities,
                                  double gamma) {
    return tm_action_reward(mdp, row) + gamma * tm_expected_utility(mdp, row, utilities);
}

static inline double tm_backup(const tm_mdp *mdp, int32_t state, const double *utilities,
                               double gamma) {
    double best = tm_has_actions(mdp, state) ? -INFINITY : 0.0;
    TM_ROWS(row, mdp, state) best = tm_max(best, tm_lookahead(mdp, row, utilities, gamma));
    return mdp->rewards[state] + best;
}

/* A state's best lookahead, against which its rows can be tested for a tie. */
typedef struct {
    const tm_mdp *mdp;
    const double *utilities;
    double gamma;
    int32_t state, row; /* the row is -1 in a state without actions */
    double value;
    double widest; /* a cap on the tie window; none for the textbook functions */
} tm_best;

tm_best tm_find_best(const tm_mdp *mdp, int32_t state, const double *utilities, double gamma);
bool tm_is_tied(const tm_best *best, int32_t row);
int32_t tm_first_tied(const tm_best *best);

#endif
