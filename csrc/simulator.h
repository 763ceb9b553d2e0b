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

/* A recent move of at most three outcomes, in one cache line. Making it again takes neither the
 * chain of look-ups from state to entry, nor a branch on chance, which cannot be predicted. */
typedef struct {
    int32_t state, action;
    int64_t thresholds[2]; /* the ranks of tm_pick's running sums; beyond any from the last on */
    double paid[3];
    int32_t successors[3];
    bool filled;
} tm_shortcut;

enum { TM_SHORTCUTS = 256 };

/* Doubles that are not negative have the order of their bits, which compare sooner. */
TM_INLINE int64_t tm_rank(double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

TM_INLINE void tm_note_shortcut(tm_shortcut *shortcut, const tm_mdp *mdp, int32_t state,
                                int32_t row) {
    int32_t first = tm_begin(mdp, row), count = tm_end(mdp, row) - first;
    if (count > 3 || mdp->rho < 1) return;
    *shortcut = (tm_shortcut){state, mdp->actions[row], {INT64_MAX, INT64_MAX}, .filled = true};
    double total = 0.0;
    for (int32_t i = 0; i < count; i++) {
        total += mdp->probabilities[first + i];
        if (i < count - 1) shortcut->thresholds[i] = tm_rank(total);
        shortcut->successors[i] = mdp->successors[first + i];
        shortcut->paid[i] = tm_reward_paid(mdp, row, first + i);
    }
}

TM_INLINE int64_t tm_trial(tm_act act, const tm_mdp *mdp, tm_agent *agent, const tm_trials *rules,
                           tm_generator *generator, tm_shortcut *shortcuts, int64_t work,
                           tm_call *call) {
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
        moves++;
        tm_shortcut *shortcut = &shortcuts[(uint32_t)state % TM_SHORTCUTS];
        if (shortcut->state == state && shortcut->action == action && shortcut->filled) {
            int64_t draw = tm_rank(tm_random(generator));
            size_t outcome = (shortcut->thresholds[0] <= draw) + (shortcut->thresholds[1] <= draw);
            state = shortcut->successors[outcome];
            step_reward = shortcut->paid[outcome];
            continue;
        }
        int32_t row = tm_find_row(mdp, state, action);
        if (row < 0) {
            call->state = state;
            tm_fail(call, TM_BAD_STATE);
            break;
        }
        if (!shortcut->filled || shortcut->state == state)
            tm_note_shortcut(shortcut, mdp, state, row);
        int32_t entry = tm_draw_entry(mdp, row, generator, rules->adversary);
        state = mdp->successors[entry];
        step_reward = tm_reward_paid(mdp, row, entry);
    }
    return moves;
}

TM_INLINE int64_t tm_trials_of(tm_act act, void (*end_trial)(tm_agent *), const tm_mdp *mdp,
                               tm_agent *agent, int64_t trials, const tm_trials *rules,
                               tm_generator *generator, tm_call *call) {
    int64_t moves = 0, work = tm_work_per_state(mdp);
    tm_shortcut shortcuts[TM_SHORTCUTS] = {0};
    for (; trials > 0 && call->status == TM_OK; trials--) {
        moves += tm_trial(act, mdp, agent, rules, generator, shortcuts, work, call);
        end_trial(agent);
    }
    return moves;
}

/* Defines `name`, the `run_trials` of an agent with this `act` and `end_trial`. A local copy of
 * the usual generator stays in a register, so that the next draw need not wait for the agent. */
#define TM_DEFINE_RUN_TRIALS(name, act, end_trial) \
    static int64_t name(const tm_mdp *mdp, tm_agent *agent, int64_t trials, \
                        const tm_trials *rules, tm_generator *generator, tm_call *call) { \
        if (generator->lab) \
            return tm_trials_of(act, end_trial, mdp, agent, trials, rules, generator, call); \
        tm_generator local = {.state = generator->state}; \
        int64_t moves = tm_trials_of(act, end_trial, mdp, agent, trials, rules, &local, call); \
        generator->state = local.state; \
        return moves; \
    }

#endif
