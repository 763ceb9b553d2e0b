/* See pure/schedule.py. */
#ifndef TM_SCHEDULE_H
#define TM_SCHEDULE_H

#include "internal.h"
#include "tabmdp_agents.h"

static inline double tm_rate(const tm_schedule *schedule, int64_t n) {
    if (schedule->power == 0) return schedule->first; /* pow is exact at 0 and 1, but slow */
    double share = schedule->scale / (schedule->scale - 1 + (double)n);
    return schedule->first * (schedule->power == 1 ? share : pow(share, schedule->power));
}

#endif
