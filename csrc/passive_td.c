/* See pure/passive_td.py. */
#include "schedule.h"
#include "simulator.h"

TM_INLINE int32_t act(tm_agent *self, int32_t s_new, double r_new, double paid, tm_call *call) {
    double *U = self->U, r = self->r, gamma = self->gamma;
    int32_t s = self->s;
    if (self->visits[s_new] == 1) U[s_new] = r_new; /* s' is new */
    if (s >= 0) {
        self->N_s[s]++;
        U[s] += tm_rate(&self->alpha, self->N_s[s], call) * (r + paid + gamma * U[s_new] - U[s]);
    }
    self->s = self->world->terminal[s_new] ? -1 : s_new;
    self->r = r_new;
    return self->pi[s_new];
}

TM_DEFINE_AGENT(tm_passive_td, act, tm_forget_move)
