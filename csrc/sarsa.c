/* See pure/sarsa.py. The pair s, a is a row of the model. A terminal state has no row, so its
 * Q[s, None] is kept in U, where tm_max_q finds it. */
#include "exploration.h"
#include "simulator.h"

TM_INLINE int32_t act(tm_agent *self, int32_t s_new, double r_new, double paid, tm_call *call) {
    double *Q = self->Q, r = self->r, gamma = self->gamma;
    int32_t sa = self->row, sa_new = tm_argmax_f(self, s_new, call);
    if (self->world->terminal[s_new]) self->U[s_new] = r_new; /* Q[s', None] */
    if (self->s >= 0) {
        double Q_new = sa_new < 0 ? r_new : Q[sa_new];
        self->N_sa[sa]++;
        Q[sa] += tm_rate(&self->alpha, self->N_sa[sa], call) * (r + paid + gamma * Q_new - Q[sa]);
    }
    self->row = sa_new;
    self->s = sa_new < 0 ? -1 : s_new;
    self->r = r_new;
    return sa_new < 0 ? 0 : self->world->actions[sa_new];
}

TM_DEFINE_AGENT(tm_sarsa, act, tm_forget_move)
