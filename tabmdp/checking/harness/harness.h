/* What the parts of the harness share. The student's globals may have any name, hence the prefix. */
#ifndef TABMDP_HARNESS_H
#define TABMDP_HARNESS_H

#include <stdio.h>

#include "subject.h"

/* Of several weak definitions the linker takes the first, so link order decides whose is used. */
#define REPLACEABLE __attribute__((weak))

/* job.c */
extern void *tabmdp_world; /* the job's model */
void tabmdp_run_job(void);
void tabmdp_log(const char *format, ...);
void tabmdp_log_vectors(unsigned states, const double *utilities, const unsigned *policy);
void tabmdp_call_on_dirty_stack(struct tabmdp_call *call);

/* limits.c */
void tabmdp_limit(double seconds, long megabytes);
void tabmdp_keep_output(int keep);

/* models.c */
void *tabmdp_read_model(const char *path);
void *tabmdp_copy_model(const void *model, int with_numbers);

/* environment.c */
void tabmdp_plan_trials(unsigned long long seed, long percepts);

#endif
