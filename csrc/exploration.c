#include "exploration.h"

int32_t tm_tied_row(const tm_agent *self, int32_t s, int64_t N_e, double highest,
                    tm_generator *generator) {
    int32_t tied = 0;
    TM_ROWS(row, self->world, s) tied += tm_values_tie(highest, tm_f(self, row, N_e));
    int32_t skipped = generator && tied > 1 ? tm_choice(generator, tied) : 0;
    TM_ROWS(row, self->world, s)
        if (tm_values_tie(highest, tm_f(self, row, N_e)) && skipped-- == 0) return row;
    return self->world->first_row[s];
}

void tm_best_values(tm_agent *self, int32_t *pi, tm_call *call) {
    TM_EACH_STATE(s, self->world, call) if (tm_has_actions(self->world, s)) {
        self->U[s] = tm_max_q(self, s);
        pi[s] = self->world->actions[tm_best_row(self, s, 0, NULL)];
    }
}
