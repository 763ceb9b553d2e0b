#include "undiscounted.h"

#include "../ties.h"

void tm_repair_first_policy(const tm_mdp *mdp, int32_t *policy, tm_call *call) {
    const uint8_t *moves = tm_moves_of(mdp, NULL, call);
    const tm_graph graph = tm_graph_of(mdp, moves, call);
    const uint8_t *resting = tm_resting_moves(&graph, moves).moves;
    uint8_t *ends = tm_states_without_actions(&graph);
    TM_MOVES(row, &graph, resting) {
        int32_t state = graph.owner[row];
        if (!ends[state]) policy[state] = row;
        ends[state] = true;
    }
    tm_approach(&graph, moves, ends, policy);
}

void tm_break_ties_by_finishing(const tm_mdp *mdp, const double *utilities, int32_t *policy,
                                tm_call *call) {
    uint8_t *tied = TM_NEW(call, uint8_t, mdp->num_rows);
    TM_EACH_STATE(state, mdp, call) {
        tm_best best = tm_best_actions(mdp, state, utilities, 1.0);
        TM_ROWS(row, mdp, state) tied[row] = tm_is_among(&best, row);
    }
    const uint8_t *followed = tm_moves_of(mdp, policy, call);
    const tm_graph graph = tm_graph_of(mdp, tied, call);
    const uint8_t *resting = tm_resting_moves(&graph, followed).moves;
    uint8_t *ends = tm_states_without_actions(&graph);
    TM_MOVES(row, &graph, resting) ends[graph.owner[row]] = utilities[graph.owner[row]] <= 0;
    const int32_t *distance = tm_distances(&graph, followed, ends, mdp->rho == 0);
    TM_STATES(state, &graph) ends[state] = distance[state] >= 0;
    tm_approach(&graph, tied, ends, policy);
}
