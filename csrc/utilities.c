/* One step of lookahead: see pure/utilities.py. Every sweep is made of these, so the other files
 * include this one, and the compiler inlines them.
 *
 * For reading these files:
 *   row            an action in a state. A policy `pi` holds rows, and -1 where there is no action.
 *   TM_EACH_STATE  a loop over the states; TM_ROWS over a state's rows; TM_ENTRIES over a row's s'.
 *   call           lets Ctrl-C end a loop, and carries errors. It is no part of the mathematics.
 *   watch          as in pure/. Its `room` is memory for U'.
 *   TM_LOCAL       the same model, copied where the compiler can keep it in registers.
 *   tm_agent       an agent's persistent variables: see tabmdp_agents.h. TM_DEFINE_AGENT hands its
 *                  `act` to the simulator, which counts `visits` before each call.
 */
#ifndef TM_UTILITIES_C
#define TM_UTILITIES_C

#include "model/internal.h"

TM_INLINE double tm_with_adversary(double rho, double worst, double average) {
    return rho == 1 ? average : rho == 0 ? worst : (1 - rho) * worst + rho * average;
}

/* The sum over s' of P(s'|s,a) U[s']. The model lists only the s' that can follow. */
TM_INLINE double tm_calc_eu(const tm_mdp *mdp, int32_t row, const double *U) {
    double eu = 0.0;
    TM_ENTRIES(i, mdp, row) eu += mdp->probabilities[i] * U[mdp->successors[i]];
    if (!tm_has_adversary(mdp)) return eu;

    double worst = INFINITY;
    TM_ENTRIES(i, mdp, row) worst = tm_min(worst, U[mdp->successors[i]]);
    return tm_with_adversary(mdp->rho, worst, eu);
}

TM_INLINE double tm_calc_meu(const tm_mdp *mdp, int32_t s, const double *U) {
    double meu = tm_has_actions(mdp, s) ? -INFINITY : 0.0;
    TM_ROWS(row, mdp, s) meu = tm_max(meu, tm_calc_eu(mdp, row, U));
    return meu;
}

/* gamma calc_eu, in a world where the action may pay a reward r(s,a) of its own. */
TM_INLINE double tm_lookahead(const tm_mdp *mdp, int32_t row, const double *U, double gamma) {
    return tm_action_reward(mdp, row) + gamma * tm_calc_eu(mdp, row, U);
}

/* gamma calc_meu, in such a world. */
TM_INLINE double tm_best_lookahead(const tm_mdp *mdp, int32_t s, const double *U, double gamma) {
    double best = tm_has_actions(mdp, s) ? -INFINITY : 0.0;
    TM_ROWS(row, mdp, s) best = tm_max(best, tm_lookahead(mdp, row, U, gamma));
    return best;
}

#endif
