#include "convergence.h"

enum { MAX_PATIENCE = 1 << 20 };

static bool equal(const double *these, const double *those, int32_t count) {
    for (int32_t i = count - 1; i >= 0; i--)
        if (these[i] != those[i]) return false;
    return true;
}

double tm_settle(const tm_sweeps *sweeps, double threshold, double *utilities) {
    tm_call *call = sweeps->call;
    if (call->status != TM_OK) return 0.0;
    int32_t num_states = sweeps->mdp->num_states;
    size_t bytes = (size_t)num_states * sizeof(double);
    double *current = utilities, *other = sweeps->spare, *landmark = sweeps->spare + num_states;
    double delta = 0.0, landmark_delta = INFINITY;

    for (int64_t count = 1; call->status == TM_OK; count++) {
        double *updated = other;
        delta = sweeps->next(sweeps, current, updated);
        other = current;
        current = updated;
        if (delta == INFINITY) tm_fail(call, TM_OVERFLOW);
        if (delta <= threshold || (count > 1 && equal(current, landmark, num_states))) break;
        if ((count & (count - 1)) == 0) {
            if (delta > landmark_delta / 2) {
                if ((double)count * (1 - sweeps->gamma) >= 4) break;
                if (count >= MAX_PATIENCE) tm_fail(call, TM_CRAWLING);
            }
            memcpy(landmark, current, bytes);
            landmark_delta = delta;
        }
    }
    if (current != utilities) memcpy(utilities, current, bytes);
    return delta;
}

void tm_converge(const tm_sweeps *sweeps, double threshold, double *utilities) {
    sweeps->call->delta = tm_settle(sweeps, threshold, utilities);
    if (sweeps->call->delta > threshold) tm_fail(sweeps->call, TM_STALLED);
}
