/* When to stop sweeping: see pure/guards/stalls.py. */
#ifndef TM_CONVERGENCE_H
#define TM_CONVERGENCE_H

#include "internal.h"

typedef struct tm_sweeps {
    /* Writes the next utilities to `updated`, and returns the largest change. */
    double (*next)(const struct tm_sweeps *self, const double *utilities, double *updated);
    const tm_mdp *mdp;
    const int32_t *policy;
    double gamma;
    double *spare; /* [2][state] */
    tm_call *call;
} tm_sweeps;

/* Sweep until delta <= threshold, or until only rounding is left. Returns the last delta. */
double tm_settle(const tm_sweeps *sweeps, double threshold, double *utilities);
/* The same, but to fall short of the threshold is TM_STALLED. */
void tm_converge(const tm_sweeps *sweeps, double threshold, double *utilities);

/* policy_evaluation.c */
double tm_evaluation_sweep(const tm_sweeps *sweeps, const double *utilities, double *updated);

#endif
