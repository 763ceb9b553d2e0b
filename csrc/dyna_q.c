/* See pure/dyna_q.py. The pair s, a is a row of the world. A terminal state has no row, so its
 * Q[s, None] is kept in U, where tm_max_q finds it. */
#include "experience.h"
#include "exploration.h"
#include "simulator.h"

TM_INLINE void update(tm_agent *self, int32_t sa, double r, int32_t s_new, tm_call *call) {
    double *Q = self->Q, alpha = tm_rate(&self->alpha, self->N_sa[sa], call);
    Q[sa] += alpha * (r + self->gamma * tm_max_q(self, s_new) - Q[sa]);
}

static void plan(tm_agent *self, const tm_experience *m, tm_call *call) {
    tm_generator *random = &self->exploration.generator;
    TM_EACH(step, self->planning_steps, call) {
        int32_t s = m->left[tm_choice(random, m->num_left)], s_new = s;
        int32_t sa = self->world->first_row[s], skipped = tm_choice(random, m->tried[s]);
        while (!m->first[sa] || skipped--) sa++; /* an action that it has taken there */
        double draw = tm_random(random), total = 0.0;
        TM_OUTCOMES(t, m, sa) {
            s_new = t->s_new;
            if ((total += t->P) > draw) break;
        }
        update(self, sa, m->R[s] + m->r[sa], s_new, call);
    }
}

static int32_t act(tm_agent *self, int32_t s_new, double r_new, double paid, tm_call *call) {
    tm_experience *m = tm_experience_with(self, s_new, call);
    if (!m) return 0; /* out of memory */
    m->R[s_new] = r_new;
    if (self->world->terminal[s_new]) self->U[s_new] = r_new; /* Q[s', None] */
    if (self->s >= 0) {
        int32_t sa = self->row;
        double N_sa = (double)++self->N_sa[sa];
        update(self, sa, self->r + paid, s_new, call);  /* step (d): direct learning */
        tm_outcome_of(m, self->s, sa, s_new)->N_s_sa++; /* step (e): model learning */
        TM_OUTCOMES(t, m, sa) t->P = t->N_s_sa / N_sa;
        m->r[sa] += (paid - m->r[sa]) / N_sa; /* the mean of what a has paid */
        plan(self, m, call);                  /* step (f) */
    }
    self->row = tm_argmax_f(self, s_new, call); /* -1 in a terminal state, which ends the trial */
    self->s = self->row < 0 ? -1 : s_new;
    self->r = r_new;
    return self->row < 0 ? 0 : self->world->actions[self->row];
}

TM_DEFINE_AGENT(tm_dyna_q, act, tm_forget_move)
