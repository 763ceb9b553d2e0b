/* See pure/guards/stalls.py. */
#include "../model/internal.h"

enum { MAX_PATIENCE = 1 << 20 };

static bool equal(const double *these, const double *those, int32_t count) {
    for (int32_t i = count - 1; i >= 0; i--)
        if (these[i] != those[i]) return false;
    return true;
}

/* Whether to stop, because the call has failed or else because Python says so. */
static bool ask(const tm_watch *watch, void *question, double delta, tm_call *call) {
    if (!question || call->status != TM_OK) return call->status != TM_OK;
    int answer = watch->ask(question, delta);
    if (answer < 0) tm_fail(call, TM_INTERRUPTED);
    return answer != 0;
}

bool tm_watch_sweep(tm_watch *watch, const tm_mdp *mdp, const double *U, double delta,
                    tm_call *call) {
    int64_t count = watch->count + 1;
    watch->count = 0;
    if (delta == INFINITY) tm_fail(call, TM_OVERFLOW);
    if (ask(watch, watch->after_sweep, delta, call)) return true;
    if (delta <= watch->enough) return false;

    double *landmark = watch->room + mdp->num_states;
    bool stuck = count > 1 && equal(U, landmark, mdp->num_states);
    if (!stuck && (count & (count - 1)) == 0) {
        if (count > 1 && delta > watch->landmark_delta / 2) {
            stuck = (double)count * (1 - watch->gamma) >= 4;
            if (!stuck && count >= MAX_PATIENCE) tm_fail(call, TM_CRAWLING);
        }
        tm_copy(landmark, U, mdp, call);
        watch->landmark_delta = delta;
    }
    call->delta = delta;
    if (stuck && watch->strict) tm_fail(call, TM_STALLED);
    if (stuck || call->status != TM_OK) return true;
    watch->count = count;
    return false;
}

bool tm_watch_round(tm_watch *watch, tm_call *call) {
    return ask(watch, watch->after_round, 0.0, call);
}
