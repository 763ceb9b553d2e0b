#include "graph.h"

#define ENTRANCES(i, graph, state) \
    for (int64_t i = (graph)->first_entrance[state]; \
         i < (graph)->first_entrance[(state) + 1] && !tm_spend((graph)->call, 1); i++)

static int32_t length(const tm_mdp *mdp, int32_t row) {
    return tm_end(mdp, row) - tm_begin(mdp, row);
}

uint8_t *tm_moves_of(const tm_mdp *mdp, const int32_t *policy, tm_call *call) {
    uint8_t *moves = TM_NEW(call, uint8_t, mdp->num_rows);
    TM_EACH(state, mdp->num_states, call)
        TM_ROWS(row, mdp, state) moves[row] = !policy || policy[state] == row;
    return moves;
}

/* A successor that a row lists twice makes two entrances, and is counted twice everywhere. */
tm_graph tm_graph_of(const tm_mdp *mdp, const uint8_t *moves, tm_call *call) {
    tm_graph graph = {mdp, call, TM_NEW(call, int32_t, mdp->num_rows), NULL, NULL};
    int64_t *first = graph.first_entrance = TM_NEW(call, int64_t, mdp->num_states + 2);
    TM_STATES(state, &graph) TM_ROWS(row, mdp, state) graph.owner[row] = state;
    TM_MOVES(row, &graph, moves) {
        tm_spend(call, length(mdp, row));
        TM_ENTRIES(entry, mdp, row) first[mdp->successors[entry] + 2]++;
    }
    TM_STATES(state, &graph) first[state + 2] += first[state + 1];
    graph.entrances = TM_NEW(call, int32_t, first ? first[mdp->num_states + 1] : 0);
    TM_MOVES(row, &graph, moves) {
        tm_spend(call, length(mdp, row));
        TM_ENTRIES(entry, mdp, row) graph.entrances[first[mdp->successors[entry] + 1]++] = row;
    }
    return graph;
}

uint8_t *tm_no_states(const tm_graph *graph) {
    return TM_NEW(graph->call, uint8_t, graph->mdp->num_states);
}

uint8_t *tm_no_moves(const tm_graph *graph) {
    return TM_NEW(graph->call, uint8_t, graph->mdp->num_rows);
}

static int32_t *per_state(const tm_graph *graph) {
    return TM_NEW(graph->call, int32_t, graph->mdp->num_states);
}

uint8_t *tm_states_without_actions(const tm_graph *graph) {
    uint8_t *states = tm_no_states(graph);
    TM_STATES(state, graph) states[state] = !tm_has_actions(graph->mdp, state);
    return states;
}

void tm_add_owners(const tm_graph *graph, const uint8_t *moves, uint8_t *states) {
    TM_MOVES(row, graph, moves) states[graph->owner[row]] = true;
}

int32_t *tm_distances(const tm_graph *graph, const uint8_t *moves, const uint8_t *targets,
                      bool surely) {
    int32_t *distance = per_state(graph);
    void *mark = graph->call->scratch;
    int32_t *queue = per_state(graph), queued = 0;
    int32_t *reached = surely ? TM_NEW(graph->call, int32_t, graph->mdp->num_rows) : NULL;
    TM_STATES(state, graph) {
        distance[state] = targets[state] ? 0 : -1;
        if (targets[state]) queue[queued++] = state;
    }
    TM_EACH(head, queued, graph->call) ENTRANCES(i, graph, queue[head]) {
        int32_t row = graph->entrances[i], state = graph->owner[row];
        if (distance[state] >= 0 || !moves[row]) continue;
        if (surely && ++reached[row] < length(graph->mdp, row)) continue;
        distance[state] = distance[queue[head]] + 1;
        queue[queued++] = state;
    }
    tm_release(graph->call, mark);
    return distance;
}

static double progress(const tm_mdp *mdp, int32_t row, const int32_t *distance, int32_t from) {
    double chance = 0.0;
    TM_ENTRIES(entry, mdp, row) {
        int32_t left = distance[mdp->successors[entry]];
        if (0 <= left && left < from) chance += mdp->probabilities[entry];
        else if (mdp->rho == 0) return 0.0;
    }
    return chance;
}

void tm_approach(const tm_graph *graph, const uint8_t *moves, const uint8_t *targets,
                 int32_t *policy) {
    const tm_mdp *mdp = graph->mdp;
    const int32_t *distance = tm_distances(graph, moves, targets, mdp->rho == 0);
    TM_STATES(state, graph) {
        if (distance[state] <= 0) continue;
        int32_t current = policy[state];
        double best = -1.0;
        TM_ROWS(row, mdp, state) {
            tm_spend(graph->call, length(mdp, row));
            double chance = moves[row] ? progress(mdp, row, distance, distance[state]) : -2.0;
            if (chance > best || (chance == best && row == current)) {
                best = chance;
                policy[state] = row;
            }
        }
    }
}

static bool leads_on(const tm_graph *graph, int32_t row) {
    TM_ENTRIES(entry, graph->mdp, row)
        if (graph->mdp->successors[entry] != graph->owner[row]) return true;
    return false;
}

/* `goals` may be NULL. */
static void drop_dead_ends(const tm_graph *graph, uint8_t *moves, const uint8_t *goals) {
    void *mark = graph->call->scratch;
    int32_t *ways_out = per_state(graph), *dead_ends = per_state(graph), count = 0;
    TM_MOVES(row, graph, moves) ways_out[graph->owner[row]] += leads_on(graph, row);
    TM_STATES(state, graph) {
        if (goals && goals[state]) ways_out[state] = INT32_MAX;
        if (!ways_out[state]) dead_ends[count++] = state;
    }
    TM_EACH(head, count, graph->call) ENTRANCES(i, graph, dead_ends[head]) {
        int32_t row = graph->entrances[i], state = graph->owner[row];
        if (!moves[row] || state == dead_ends[head]) continue;
        moves[row] = false;
        if (--ways_out[state] == 0) dead_ends[count++] = state;
    }
    tm_release(graph->call, mark);
}

/* Drops the moves that can lead to a state with another label, and says whether there were any. */
static bool drop_crossings(const tm_graph *graph, uint8_t *moves, const int32_t *label) {
    bool dropped = false;
    TM_MOVES(row, graph, moves) {
        tm_spend(graph->call, length(graph->mdp, row));
        int32_t own = label[graph->owner[row]];
        TM_ENTRIES(entry, graph->mdp, row)
            if (own < 0 || label[graph->mdp->successors[entry]] != own) moves[row] = false;
        dropped |= !moves[row];
    }
    return dropped;
}

uint8_t *tm_safe_moves(const tm_graph *graph, const uint8_t *moves, const uint8_t *goals) {
    uint8_t *safe = tm_no_moves(graph);
    TM_MOVES(row, graph, moves) safe[row] = true;
    for (bool dropped = true; dropped;) {
        void *mark = graph->call->scratch;
        int32_t *hopeful = tm_distances(graph, safe, goals, graph->mdp->rho == 0);
        TM_STATES(state, graph) hopeful[state] = hopeful[state] < 0 ? -1 : 0;
        dropped = drop_crossings(graph, safe, hopeful);
        if (dropped) drop_dead_ends(graph, safe, goals);
        tm_release(graph->call, mark);
    }
    return safe;
}

/* The states in the order in which a depth-first search leaves them. */
static int32_t *finishing_order(const tm_graph *graph, const uint8_t *moves) {
    const tm_mdp *mdp = graph->mdp;
    typedef struct {
        int32_t state, row, done; /* `done` entries of `row` have been followed */
    } step;
    step *path = TM_NEW(graph->call, step, mdp->num_states);
    uint8_t *seen = tm_no_states(graph);
    int32_t *finished = per_state(graph), count = 0;
    TM_STATES(root, graph) {
        int32_t depth = 0;
        if (!seen[root]) path[depth++] = (step){root, mdp->first_row[root], 0};
        seen[root] = true;
        while (depth > 0 && !tm_spend(graph->call, 1)) {
            step *top = &path[depth - 1];
            if (top->row == mdp->first_row[top->state + 1]) {
                finished[count++] = path[--depth].state;
            } else if (!moves[top->row] || top->done == length(mdp, top->row)) {
                *top = (step){top->state, top->row + 1, 0};
            } else {
                int32_t next = mdp->successors[tm_begin(mdp, top->row) + top->done++];
                if (!seen[next]) path[depth++] = (step){next, mdp->first_row[next], 0};
                seen[next] = true;
            }
        }
    }
    return finished;
}

void tm_components(const tm_graph *graph, const uint8_t *moves, int32_t *label) {
    void *mark = graph->call->scratch;
    const int32_t *finished = finishing_order(graph, moves);
    int32_t *queue = per_state(graph);
    TM_STATES(state, graph) label[state] = -1;
    TM_STATES(position, graph) {
        int32_t root = finished[graph->mdp->num_states - 1 - position], queued = 0;
        if (label[root] < 0) queue[queued++] = label[root] = root;
        TM_EACH(head, queued, graph->call) ENTRANCES(i, graph, queue[head]) {
            int32_t row = graph->entrances[i], state = graph->owner[row];
            if (!moves[row] || label[state] >= 0) continue;
            label[state] = root;
            queue[queued++] = state;
        }
    }
    tm_release(graph->call, mark);
}

int32_t *tm_end_components(const tm_graph *graph, uint8_t *moves) {
    int32_t *label = per_state(graph);
    do {
        drop_dead_ends(graph, moves, NULL);
        tm_components(graph, moves, label);
    } while (drop_crossings(graph, moves, label));
    return label;
}
