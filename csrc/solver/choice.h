/* The best of a state's rows, in one pass. Ties are left to tm_break_ties. */
#ifndef TM_CHOICE_H
#define TM_CHOICE_H

#include "engine.h"

typedef struct {
    double best, earlier; /* the highest value so far, and the highest before its row */
    int32_t row;
} tm_contest;

TM_INLINE tm_contest tm_new_contest(int32_t first_row) {
    return (tm_contest){-INFINITY, -INFINITY, first_row};
}

/* Without branches, which could not be predicted. */
TM_INLINE void tm_consider(tm_contest *so_far, int32_t row, double value) {
    so_far->row += (row - so_far->row) & -(int32_t)(value > so_far->best);
    double gate = -copysign(INFINITY, so_far->best - value); /* +inf if this row is better */
    so_far->earlier = tm_max(so_far->earlier, tm_min(so_far->best, gate));
    so_far->best = tm_max(so_far->best, value);
}

#endif
