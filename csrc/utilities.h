/* One step of lookahead, by row: see pure/utilities.py. Inline, since every sweep is made of it. */
#ifndef TM_UTILITIES_H
#define TM_UTILITIES_H

#include "internal.h"

static const double TM_TIE = 1e-12;

/* The tie rule: whether only rounding makes this gap between sums whose terms have this size. */
static inline bool tm_within_tie(double gap, double size, double widest) {
    return gap == 0 || gap < tm_min(TM_TIE * size, widest);
}

/* What an adversary makes of an expectation. */
static inline double tm_blend(double rho, double worst, double average) {
    return rho == 1 ? average : rho == 0 ? worst : (1 - rho) * worst + rho * average;
}

static inline double tm_expected_utility(const tm_mdp *mdp, int32_t row, const double *utilities) {
    ptrdiff_t at = tm_begin(mdp, row), end = tm_end(mdp, row); /* a row is never empty */
    double average = mdp->probabilities[at] * utilities[mdp->successors[at]];
    while (++at < end) average += mdp->probabilities[at] * utilities[mdp->successors[at]];
    if (mdp->rho == 1) return average;
    double worst = INFINITY;
    TM_ENTRIES(entry, mdp, row) worst = tm_min(worst, utilities[mdp->successors[entry]]);
    return tm_blend(mdp->rho, worst, average);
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
