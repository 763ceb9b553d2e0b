/* See pure/guards/trials.py.  */
#include "../tabmdp_agents.h"
#include "graph.h"

bool tm_trials_can_end(const tm_mdp *mdp, const int32_t *policy, const tm_trials *rules,
                       tm_call *call) {
    uint8_t *moves = TM_NEW(call, uint8_t, mdp->num_rows);
    uint8_t *visited = TM_NEW(call, uint8_t, mdp->num_states);
    int32_t *queue = TM_NEW(call, int32_t, (size_t)mdp->num_states + rules->num_starts), queued = 0;
    TM_EACH(i, rules->num_starts, call) visited[queue[queued++] = rules->starts[i]] = true;
    TM_EACH(head, queued, call) TM_ROWS(row, mdp, queue[head]) {
        moves[row] = !policy || policy[queue[head]] == row;
        if (moves[row]) TM_ENTRIES(entry, mdp, row) {
            int32_t next = mdp->successors[entry];
            if (!visited[next]) visited[queue[queued++] = next] = true;
            tm_spend(call, 1);
        }
    }
    const tm_graph graph = tm_graph_of(mdp, moves, call);
    const int32_t *distance = tm_distances(&graph, moves, mdp->terminal, false);
    TM_EACH(head, queued, call) if (distance[queue[head]] < 0) return false;
    return true;
}
