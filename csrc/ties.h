/* argmax, for floats: see pure/ties.py. */
#ifndef TM_TIES_H
#define TM_TIES_H

#include "utilities.c"

static const double TM_TIE = 1e-12;

/* The tie rule: whether only rounding makes this gap between sums whose terms have this size. */
static inline bool tm_within_tie(double gap, double size, double widest) {
    return gap == 0 || gap < tm_min(TM_TIE * size, widest);
}

/* A state's best lookahead, against which its rows can be tested for a tie. */
typedef struct {
    const tm_mdp *mdp;
    const double *U;
    double gamma;
    int32_t s, row;
    double value;
    double widest; /* a cap on ties; none for the textbook functions */
} tm_best;

tm_best tm_best_actions(const tm_mdp *mdp, int32_t s, const double *U, double gamma);
bool tm_is_among(const tm_best *best, int32_t row);
int32_t tm_first_among(const tm_best *best);

#endif
