/* calc_eu, calc_meu and the tie rule: see pure/utilities.py and pure/ties.py. */
#include "utilities.h"

double tm_calc_eu(const tm_mdp *mdp, int32_t state, const double *utilities, int32_t action) {
    int32_t row = tm_find_row(mdp, state, action);
    return row < 0 ? 0.0 : 0.0 + tm_expected_utility(mdp, row, utilities); /* never -0 */
}

void tm_calc_meu(const tm_mdp *mdp, int32_t state, const double *utilities, double *meu,
                 int32_t *action) {
    tm_mdp unpaid = *mdp; /* without r(s,a) and undiscounted, a lookahead is just EU */
    unpaid.action_rewards = NULL;
    tm_best best = tm_find_best(&unpaid, state, utilities, 1.0);
    *meu = best.value;
    *action = best.row < 0 ? 0 : mdp->actions[tm_first_tied(&best)];
}

tm_best tm_find_best(const tm_mdp *mdp, int32_t state, const double *utilities, double gamma) {
    tm_best best = {mdp, utilities, gamma, state, .row = -1, .value = 0.0, .widest = INFINITY};
    TM_ROWS(row, mdp, state) {
        double value = tm_lookahead(mdp, row, utilities, gamma);
        if (best.row < 0 || value > best.value) {
            best.row = row;
            best.value = value;
        }
    }
    return best;
}

/* How large the terms of a row's lookahead are. */
static double size_of(const tm_best *best, int32_t row) {
    const tm_mdp *mdp = best->mdp;
    double total = 0.0;
    TM_ENTRIES(entry, mdp, row)
        total += mdp->probabilities[entry] * fabs(best->utilities[mdp->successors[entry]]);
    return fabs(tm_action_reward(mdp, row)) + best->gamma * total;
}

bool tm_is_tied(const tm_best *best, int32_t row) {
    if (row == best->row) return true;
    double value = tm_lookahead(best->mdp, row, best->utilities, best->gamma);
    double size = tm_max(size_of(best, best->row), size_of(best, row));
    return value == best->value || tm_within_tie(best->value - value, size, best->widest);
}

int32_t tm_first_tied(const tm_best *best) {
    TM_ROWS(row, best->mdp, best->state) if (tm_is_tied(best, row)) return row;
    return -1;
}
