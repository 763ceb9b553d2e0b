/* What gamma = 1 needs: see pure/guards/fates.py and pure/guards/undiscounted.py. */
#ifndef TM_UNDISCOUNTED_H
#define TM_UNDISCOUNTED_H

#include "graph.h"

/* The moves that can be repeated forever at no reward. Each state's `place` labels its resting
 * place, within which it can get everywhere for free; a state outside all of them is its own. */
typedef struct {
    uint8_t *moves;
    int32_t *place;
} tm_resting;

tm_resting tm_resting_moves(const tm_graph *graph, const uint8_t *moves);

#endif
