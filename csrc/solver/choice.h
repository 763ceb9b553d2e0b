/* Choosing among a state's rows in one pass. */
#ifndef TM_CHOICE_H
#define TM_CHOICE_H

#include "../utilities.h"
#include "engine.h"

/* A state's best lookahead so far, and its first row that no later one beats by a tie's width. */
typedef struct {
    double best, to_beat, window;
    int32_t row;
} tm_contest;

TM_INLINE tm_contest tm_new_contest(const tm_engine *engine, int32_t state, double lookahead) {
    double window = tm_min(engine->window, TM_TIE * fabs(lookahead));
    return (tm_contest){-INFINITY, -INFINITY, window, engine->mdp.first_row[state]};
}

TM_INLINE void tm_consider(tm_contest *so_far, int32_t row, double value) {
    so_far->row += (row - so_far->row) & -(int32_t)(value > so_far->to_beat); /* no branch */
    so_far->best = tm_max(so_far->best, value);
    so_far->to_beat = so_far->best + so_far->window;
}

#endif
