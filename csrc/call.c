/* One call from Python: its work budget, its status and its temporary memory. */
#include <sys/mman.h>
#include <time.h>

#include "internal.h"

enum { BUDGET = 1 << 16, HUGE_PAGE = 1 << 21 };
static const double POLL_SECONDS = 0.03; /* a poll waits for the GIL, so not much more often */

typedef union block {
    union block *older;
    max_align_t alignment;
} block;

bool tm_poll(tm_call *call) {
    if (call->status != TM_OK) return true;
    call->budget = BUDGET;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (now >= call->next_poll) {
        call->next_poll = now + POLL_SECONDS;
        if (call->interrupted && call->interrupted()) tm_fail(call, TM_INTERRUPTED);
    }
    return call->status != TM_OK;
}

void tm_fail(tm_call *call, tm_status status) {
    if (call->status == TM_OK) call->status = status;
    call->budget = -1; /* so that every tm_spend notices */
}

void *tm_scratch(tm_call *call, size_t count, size_t size) {
    if (call->status != TM_OK) return NULL;
    block *newest = calloc(1, sizeof(block) + count * size);
    if (!newest) {
        tm_fail(call, TM_NO_MEMORY);
        return NULL;
    }
    tm_prefer_huge_pages(newest + 1, count * size);
    newest->older = call->scratch;
    call->scratch = newest;
    return newest + 1;
}

void tm_release(tm_call *call, void *mark) {
    while (call->scratch != mark) {
        block *newest = call->scratch;
        call->scratch = newest->older;
        free(newest);
    }
}

void tm_prefer_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    size_t skip = -(uintptr_t)memory % HUGE_PAGE;
    if (memory && bytes >= skip + HUGE_PAGE)
        madvise((char *)memory + skip, (bytes - skip) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#else
    (void)memory, (void)bytes;
#endif
}
