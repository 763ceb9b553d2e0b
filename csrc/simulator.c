/* The environment: see pure/simulator.py and pure/trial_checks.py. */
#include "graph.h"

/* The entry of the row that the adversary, or else chance, picks. */
static int32_t draw_entry(const tm_mdp *mdp, int32_t row, tm_generator *generator,
                          const double *adversary) {
    int32_t picked = tm_begin(mdp, row);
    if (mdp->rho == 0 || (mdp->rho < 1 && tm_random(generator) >= mdp->rho)) {
        TM_ENTRIES(entry, mdp, row)
            if (adversary[mdp->successors[entry]] < adversary[mdp->successors[picked]])
                picked = entry;
        return picked;
    }
    return picked + tm_pick(generator, mdp->probabilities + picked, tm_end(mdp, row) - picked);
}

static double reward_of(const tm_mdp *mdp, int32_t row, int32_t picked) {
    if (mdp->transition_rewards) TM_ENTRIES(entry, mdp, row)
        if (mdp->transition_rewards[entry] != 0) return mdp->transition_rewards[picked];
    return tm_action_reward(mdp, row);
}

static int32_t draw_start(const tm_trials *rules, tm_generator *generator) {
    int32_t low = 0, high = rules->num_starts - 1;
    double draw = high ? tm_random(generator) : 0.0;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (draw < rules->thresholds[middle]) high = middle;
        else low = middle + 1;
    }
    return rules->starts[low];
}

static int64_t run_trial(const tm_mdp *mdp, tm_agent *agent, int32_t state, const tm_trials *rules,
                         tm_generator *generator, tm_call *call) {
    int64_t moves = 0, work = tm_work_per_state(mdp);
    double step_reward = 0.0;
    while (!tm_spend(call, work)) {
        if (__atomic_load_n(rules->stop, __ATOMIC_RELAXED)) {
            tm_fail(call, TM_INTERRUPTED);
            break;
        }
        int32_t action = agent->act(agent, state, mdp->rewards[state], step_reward, call);
        if (mdp->terminal[state]) break;
        if (moves == rules->max_steps) {
            if (rules->must_end) tm_fail(call, TM_ENDLESS_TRIAL);
            break;
        }
        int32_t row = tm_find_row(mdp, state, action);
        if (row < 0) {
            call->state = state;
            tm_fail(call, TM_BAD_STATE);
            break;
        }
        int32_t entry = draw_entry(mdp, row, generator, rules->adversary);
        state = mdp->successors[entry];
        step_reward = reward_of(mdp, row, entry);
        moves++;
    }
    agent->end_trial(agent);
    return moves;
}

int64_t tm_run_trials(const tm_mdp *mdp, tm_agent *agent, int64_t trials, const tm_trials *rules,
                      tm_generator *generator, tm_call *call) {
    int64_t moves = 0;
    for (int64_t trial = 0; trial < trials && !tm_spend(call, 1); trial++)
        moves += run_trial(mdp, agent, draw_start(rules, generator), rules, generator, call);
    return moves;
}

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
