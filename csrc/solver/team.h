/* Threads that share out numbered tasks. A team lives for one solve, so a fork finds none. */
#ifndef TM_TEAM_H
#define TM_TEAM_H

#include "../model/internal.h"

typedef struct tm_team tm_team;
typedef void tm_task(void *context, int32_t index);

/* The caller's thread is one of `threads`. NULL without memory. */
tm_team *tm_new_team(int32_t threads);
void tm_free_team(tm_team *team);

/* Runs task 0 .. count - 1, in any order, and waits. Once the call has failed, skips them. */
void tm_share(tm_team *team, tm_task *task, void *context, int32_t count, tm_call *call);

#endif
