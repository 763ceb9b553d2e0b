/* The environment: see pure/simulator.py. It is inline, so that each agent's file compiles a copy
 * around its own `act`: a call through a pointer would cost as much as the rest of a step. */
#ifndef TM_SIMULATOR_H
#define TM_SIMULATOR_H

#include "guards/trials.h"

/* The entry of the row that chance, or else the adversary, picks. */
TM_INLINE int32_t tm_pick_outcome(const tm_mdp *mdp, int32_t row, tm_generator *generator,
                             const double *adversary) {
    int32_t picked = tm_begin(mdp, row);
    if (mdp->rho == 1 || (mdp->rho > 0 && tm_random(generator) < mdp->rho))
        return picked + tm_pick(generator, mdp->probabilities + picked, tm_end(mdp, row) - picked);
    return tm_worst_entry(mdp, row, adversary);
}

TM_INLINE int64_t tm_run_trial(const tm_mdp *mdp, tm_act act, tm_agent *agent, int32_t s,
                               tm_generator *generator, const tm_trials *rules,
                               tm_recent_move *recent, tm_call *call) {
    double paid = 0.0;
    for (int64_t moves = 0;; moves++) {
        int32_t a = act(agent, s, mdp->rewards[s], paid, call);
        if (mdp->terminal[s] || tm_watch_move(rules, moves, call)) return moves;
        if (tm_move_again(recent, &s, a, &paid, generator)) continue; /* what follows, but faster */
        int32_t row = tm_row_taken(mdp, s, a, call);
        if (row < 0) return moves;
        tm_remember_move(recent, mdp, s, row);
        int32_t outcome = tm_pick_outcome(mdp, row, generator, rules->adversary);
        s = mdp->successors[outcome];
        paid = tm_reward_paid(mdp, row, outcome);
    }
}

#endif
