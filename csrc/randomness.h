/* See pure/randomness.py, which also seeds the generators. */
#ifndef TM_RANDOMNESS_H
#define TM_RANDOMNESS_H

#include "model/internal.h"

static inline double tm_random(tm_generator *generator) {
    if (generator->lab) {
        uint32_t oldest = generator->oldest;
        generator->words[oldest] += generator->words[(oldest + 28) % 31];
        generator->oldest = (oldest + 1) % 31;
        return (generator->words[oldest] >> 1) / 2147483647.0;
    }
    uint64_t bits = generator->state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
    return (double)(int64_t)((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

/* One of 0 .. count - 1. */
static inline int32_t tm_choice(tm_generator *generator, int32_t count) {
    int32_t position = (int32_t)(tm_random(generator) * count);
    return position < count ? position : count - 1;
}

/* The first position at which the running sum exceeds a uniform draw, or else the last. */
static inline int32_t tm_pick(tm_generator *generator, const double *chances, int32_t count) {
    double draw = tm_random(generator), total = 0.0;
    int32_t position = 0;
    while (position < count - 1 && !((total += chances[position]) > draw)) position++;
    return position;
}

#endif
