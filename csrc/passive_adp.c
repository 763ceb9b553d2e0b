/* See pure/passive_adp.py. The learned model numbers the states in its own way, as it meets them.
 * It has one row for each, since a policy has one action: so N_sa needs no index a. */
#include "learned_model.h"
#include "simulator.h"

static int32_t act(tm_agent *self, int32_t state, double r_new, double paid, tm_call *call) {
    tm_learned_model *m = tm_model_of(self, call);
    if (!m) return 0; /* out of memory */
    int32_t s = self->s, s_new = tm_place_of(m, state); /* both by the learned model's numbers */
    if (s_new < 0) {
        s_new = tm_add_place(m, state);
        m->U[s_new] = m->R[s_new] = r_new;
    }
    if (s >= 0) {
        int32_t outcome = tm_entry_of(m, s, s_new), row = m->pi[s];
        m->N_sa[s]++;
        m->N_s_sa[outcome]++;
        TM_ENTRIES(t, &m->mdp, row) m->P[t] = m->N_s_sa[t] / m->N_sa[s]; /* counts are doubles */
        tm_average_in(m, row, paid, m->N_sa[s]); /* r(s,a): the mean of what a has paid */
    }
    if (self->gamma < 1 || tm_is_finite(m, call))
        tm_policy_evaluation(m->pi, &m->mdp, m->U, self->gamma, self->epsilon, &m->watch, call);
    self->s = self->world->terminal[state] ? -1 : s_new;
    return self->pi[state];
}

TM_DEFINE_AGENT(tm_passive_adp, act, tm_forget_move)
