#include "ties.h"

tm_best tm_best_actions(const tm_mdp *mdp, int32_t s, const double *U, double gamma) {
    tm_best best = {mdp, U, gamma, s, .row = -1, .value = 0.0, .widest = INFINITY};
    TM_ROWS(row, mdp, s) {
        double value = tm_lookahead(mdp, row, U, gamma);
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
    TM_ENTRIES(i, mdp, row) total += mdp->probabilities[i] * fabs(best->U[mdp->successors[i]]);
    return fabs(tm_action_reward(mdp, row)) + best->gamma * total;
}

bool tm_is_among(const tm_best *best, int32_t row) {
    if (row == best->row) return true;
    double value = tm_lookahead(best->mdp, row, best->U, best->gamma);
    double size = tm_max(size_of(best, best->row), size_of(best, row));
    return value == best->value || tm_within_tie(best->value - value, size, best->widest);
}

int32_t tm_first_among(const tm_best *best) {
    TM_ROWS(row, best->mdp, best->s) if (tm_is_among(best, row)) return row;
    return -1;
}
