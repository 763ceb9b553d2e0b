/* See pure/active_adp.py. The pair s, a is a row of the world. A terminal state has no row, so its
 * Q[s, None] is kept in U. */
#include "experience.h"
#include "exploration.h"
#include "simulator.h"

static void value_iteration(tm_agent *self, tm_experience *m, tm_call *call) {
    TM_EACH(sweep, self->planning_steps, call) TM_EACH(place, m->num_seen, call) {
        int32_t s = m->seen[place];
        double best = -INFINITY;
        TM_ROWS(sa, self->world, s) {
            double eu = 0.0;
            TM_OUTCOMES(t, m, sa) eu += t->P * m->U_plus[t->s_new], call->budget--;
            if (self->N_sa[sa]) self->Q[sa] = m->R[s] + (m->r[sa] + self->gamma * eu);
            best = tm_max(best, tm_f(self, sa, self->exploration.N_e));
        }
        if (!self->world->terminal[s]) m->U_plus[s] = best;
    }
}

static int32_t act(tm_agent *self, int32_t s_new, double r_new, double paid, tm_call *call) {
    tm_experience *m = tm_experience_with(self, s_new, call);
    if (!m) return 0; /* out of memory */
    m->R[s_new] = r_new;
    if (self->world->terminal[s_new]) m->U_plus[s_new] = self->U[s_new] = r_new;
    if (self->s >= 0) {
        int32_t sa = self->row;
        double N_sa = (double)++self->N_sa[sa];
        tm_outcome_of(m, self->s, sa, s_new)->N_s_sa++;
        TM_OUTCOMES(t, m, sa) t->P = t->N_s_sa / N_sa;
        m->r[sa] += (paid - m->r[sa]) / N_sa; /* the mean of what a has paid */
    }
    value_iteration(self, m, call);
    self->row = tm_argmax_f(self, s_new, call); /* -1 in a terminal state, which ends the trial */
    self->s = self->row < 0 ? -1 : s_new;
    return self->row < 0 ? 0 : self->world->actions[self->row];
}

TM_DEFINE_AGENT(tm_active_adp, act, tm_forget_move)
