/* A rate that is a function in Python: see pure/guards/rates.py. */
#include "../schedule.h"

double tm_ask_rate(const tm_schedule *schedule, int64_t n, tm_call *call) {
    if (call->status != TM_OK) return 0.0;
    double rate = schedule->ask(schedule->function, n);
    if (rate < 0) return tm_fail(call, TM_INTERRUPTED), 0.0; /* Python holds the exception */
    schedule->answers[n & schedule->last_slot] = (tm_answer){n, rate};
    tm_spend(call, 100);
    return rate;
}
