/* The loop of trials: see pure/simulator.py. It is inline, so that each agent's file compiles a
 * copy around its own `act`: a call through a pointer would cost as much as the rest of a step. */
#ifndef TM_SIMULATOR_H
#define TM_SIMULATOR_H

#include "internal.h"

#define TM_INLINE static inline __attribute__((always_inline))

TM_INLINE int32_t tm_draw_start(const tm_trials *rules, tm_generator *generator) {
    int32_t low = 0, high = rules->num_starts - 1;
    double draw = high ? tm_random(generator) : 0.0;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (draw < rules->thresholds[middle]) high = middle;
        else low = middle + 1;
    }
    return rules->starts[low];
}

/* tm_find_row, with its usual case in line: no lower action is missing. */
TM_INLINE int32_t tm_row_taken(const tm_mdp *mdp, int32_t state, int32_t action) {
    int64_t row = (int64_t)mdp->first_row[state] + (uint32_t)action;
    bool usual = row < mdp->first_row[state + 1] && mdp->actions[row] == action;
    return __builtin_expect(usual, true) ? (int32_t)row : tm_find_row(mdp, state, action);
}

/* The entry of the row that the adversary, or else chance, picks. */
TM_INLINE int32_t tm_draw_entry(const tm_mdp *mdp, int32_t row, tm_generator *generator,
                                const double *adversary) {
    int32_t picked = tm_begin(mdp, row);
    if (mdp->rho < 1 && (mdp->rho == 0 || tm_random(generator) >= mdp->rho)) {
        TM_ENTRIES(entry, mdp, row)
            if (adversary[mdp->successors[entry]] < adversary[mdp->successors[picked]])
                picked = entry;
        return picked;
    }
    return picked + tm_pick(generator, mdp->probabilities + picked, tm_end(mdp, row) - picked);
}

TM_INLINE double tm_reward_paid(const tm_mdp *mdp, int32_t row, int32_t picked) {
    if (mdp->transition_rewards) TM_ENTRIES(entry, mdp, row)
        if (mdp->transition_rewards[entry] != 0) return mdp->transition_rewards[picked];
    return tm_action_reward(mdp, row);
}

TM_INLINE int64_t tm_trial(tm_act act, const tm_mdp *mdp, tm_agent *agent, const tm_trials *rules,
                           tm_generator *generator, int64_t work, tm_call *call) {
    int32_t state = tm_draw_start(rules, generator);
    int64_t moves = 0;
    double step_reward = 0.0;
    while (!tm_spend(call, work)) {
        if (__atomic_load_n(rules->stop, __ATOMIC_RELAXED)) {
            tm_fail(call, TM_INTERRUPTED);
            break;
        }
        int32_t action = act(agent, state, mdp->rewards[state], step_reward, call);
        if (mdp->terminal[state]) break;
        if (moves == rules->max_steps) {
            if (rules->must_end) tm_fail(call, TM_ENDLESS_TRIAL);
            break;
        }
        int32_t row = tm_row_taken(mdp, state, action);
        if (row < 0) {
            call->state = state;
            tm_fail(call, TM_BAD_STATE);
            break;
        }
        int32_t entry = tm_draw_entry(mdp, row, generator, rules->adversary);
        state = mdp->successors[entry];
        step_reward = tm_reward_paid(mdp, row, entry);
        moves++;
    }
    return moves;
}

/* Defines `name`, the `run_trials` of an agent with this `act` and `end_trial`. */
#define TM_DEFINE_RUN_TRIALS(name, act, end_trial) \
    static int64_t name(const tm_mdp *mdp, tm_agent *agent, int64_t trials, \
                        const tm_trials *rules, tm_generator *generator, tm_call *call) { \
        int64_t moves = 0, work = tm_work_per_state(mdp); \
        for (; trials > 0 && call->status == TM_OK; trials--) { \
            moves += tm_trial(act, mdp, agent, rules, generator, work, call); \
            end_trial(agent); \
        } \
        return moves; \
    }

#endif
