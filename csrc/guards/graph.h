/* Where a model's moves can lead: see pure/guards/graph.py.
 *
 * A set of moves is a flag for each row, and a set of states a flag for each state. Every result
 * is scratch memory of the graph's call, and NULL once that call has failed.
 */
#ifndef TM_GRAPH_H
#define TM_GRAPH_H

#include "../model/internal.h"

typedef struct {
    const tm_mdp *mdp;
    tm_call *call;
    int32_t *owner;          /* [row] its state */
    int64_t *first_entrance; /* [state + 1] */
    int32_t *entrances;      /* the rows that can lead to each state */
} tm_graph;

#define TM_STATES(state, graph) TM_EACH(state, (graph)->mdp->num_states, (graph)->call)
#define TM_MOVES(row, graph, moves) \
    TM_EACH(row, (graph)->mdp->num_rows, (graph)->call) if ((moves)[row])

/* The policy's moves; with NULL, all moves. */
uint8_t *tm_moves_of(const tm_mdp *mdp, const int32_t *policy, tm_call *call);
/* Ready for questions about these moves, and about any subset of them. */
tm_graph tm_graph_of(const tm_mdp *mdp, const uint8_t *moves, tm_call *call);

uint8_t *tm_no_states(const tm_graph *graph);
uint8_t *tm_no_moves(const tm_graph *graph);
uint8_t *tm_states_without_actions(const tm_graph *graph);
void tm_add_owners(const tm_graph *graph, const uint8_t *moves, uint8_t *states);

/* [state] steps to a target, or -1. */
int32_t *tm_distances(const tm_graph *graph, const uint8_t *moves, const uint8_t *targets,
                      bool surely);
void tm_approach(const tm_graph *graph, const uint8_t *moves, const uint8_t *targets,
                 int32_t *policy);
uint8_t *tm_safe_moves(const tm_graph *graph, const uint8_t *moves, const uint8_t *goals);
/* Labels each state with one member of its strongly connected component. */
void tm_components(const tm_graph *graph, const uint8_t *moves, int32_t *label);
/* Shrinks `moves` to its end components, and returns their labels: [state]. */
int32_t *tm_end_components(const tm_graph *graph, uint8_t *moves);

#endif
