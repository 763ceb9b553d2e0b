/* What the parts of the harness share. The student's globals may have any name, hence the prefix. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "subject.h"

/* Of several weak definitions the linker takes the first, so link order decides whose is used. */
#define REPLACEABLE __attribute__((weak))

extern void *tabmdp_world; /* the job's model */
extern FILE *tabmdp_log_file;
#define tabmdp_log(...) fprintf(tabmdp_log_file, __VA_ARGS__)
void tabmdp_log_vectors(unsigned states, const double *utilities, const unsigned *policy);
