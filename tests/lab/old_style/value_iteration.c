/* In place, backwards, from a wild guess, with its own maximum, NaN in walls, and much printing. */
#include <math.h>
#include "utilities.h"

inline double larger(double a, double b) { return a > b ? a : b; }

static void value_iteration(mdp *m, double eps, double g, double u[]) {
    int s, i;
    for (s = 0; s < m->numStates; s++)
        u[s] = m->terminal[s] ? m->rewards[s] : m->numAvailableActions[s] ? 50 : NAN;
    for (;;) {
        double change = 0;
        for (s = m->numStates - 1; s >= 0; s--) {
            double best = -HUGE_VAL, old = u[s];
            if (!m->numAvailableActions[s]) continue;
            for (i = 0; i < m->numAvailableActions[s]; i++)
                best = larger(best, calc_eu(m, s, u, m->actions[s][i]));
            u[s] = m->rewards[s] + g * best;
            change = larger(change, fabs(u[s] - old));
            printf("%f\n", u[s]);
            fprintf(stderr, "state %d {\n", s);
        }
        if (change < eps * (1 - g) / g) return;
    }
}

void main() { not_written_yet(); }
