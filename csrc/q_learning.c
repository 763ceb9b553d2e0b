/* See pure/q_learning.py. The pair s, a is a row of the model. A terminal state has no row, so its
 * Q[s, None] is kept in U, where tm_max_q finds it. */
#include "exploration.h"
#include "simulator.h"

TM_INLINE int32_t act(tm_agent *self, int32_t s_new, double r_new, double paid, tm_call *call) {
    double *Q = self->Q, r = self->r, gamma = self->gamma;
    int32_t sa = self->row;
    if (self->world->terminal[s_new]) self->U[s_new] = r_new; /* Q[s', None] */
    if (self->s >= 0) {
        self->N_sa[sa]++;
        double alpha = tm_rate(&self->alpha, self->N_sa[sa], call);
        Q[sa] += alpha * (r + paid + gamma * tm_max_q(self, s_new) - Q[sa]);
    }
    self->row = tm_argmax_f(self, s_new, call); /* -1 in a terminal state, which ends the trial */
    self->s = self->row < 0 ? -1 : s_new;
    self->r = r_new;
    return self->row < 0 ? 0 : self->world->actions[self->row];
}

TM_DEFINE_AGENT(tm_q_learning, act, tm_forget_move)
