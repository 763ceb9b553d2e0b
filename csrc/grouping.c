/* Transitions in any order become a table: the twin of tabmdp/formats/grouping.py. */
#include "model/internal.h"
#include "tabmdp_reading.h"

enum { STATE, ACTION, SUCCESSOR, PROBABILITY, REWARD, SHORT = 32 };

typedef struct {
    int32_t action, successor, position;
    double probability, reward;
} transition;

/* NaN for a code without a value. */
static double field(const tm_coded *fields, int which, int32_t position) {
    uint32_t code = (uint32_t)fields[which].codes[position];
    return code < (uint32_t)fields[which].num_values ? fields[which].values[code] : NAN;
}

/* A state or action; -1 if it is out of range. */
static int32_t number(const tm_coded *fields, int which, int32_t position, int32_t limit) {
    double value = field(fields, which, position);
    return value >= 0 && value < limit ? (int32_t)value : -1;
}

/* An order in which even NaN has its place. */
static int compare_bits(double a, double b) { return memcmp(&a, &b, sizeof a); }

static int compare_contents(const transition *a, const transition *b) {
    if (a->action != b->action) return a->action < b->action ? -1 : 1;
    if (a->successor != b->successor) return a->successor < b->successor ? -1 : 1;
    int order = compare_bits(a->probability, b->probability);
    return order ? order : compare_bits(a->reward, b->reward);
}

static int compare(const void *left, const void *right) {
    const transition *a = left, *b = right;
    int order = compare_contents(a, b);
    return order ? order : a->position - b->position;
}

static void sort(transition *list, int32_t count) {
    if (count > SHORT) qsort(list, (size_t)count, sizeof *list, compare);
    for (int32_t sorted = 1; sorted < count; sorted++) {
        transition next = list[sorted];
        int32_t at = sorted;
        for (; at > 0 && compare(&list[at - 1], &next) > 0; at--) list[at] = list[at - 1];
        list[at] = next;
    }
}

static void add_state(tm_grouped *out, const transition *list, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        if (list[i].action < 0) continue;
        if (i == 0 || list[i].action != list[i - 1].action)
            out->actions[out->num_rows++] = list[i].action;
        else if (!compare_contents(&list[i - 1], &list[i]) &&
                 (out->repeated[1] < 0 || list[i].position < out->repeated[1])) {
            out->repeated[0] = list[i - 1].position;
            out->repeated[1] = list[i].position;
        }
        out->successors[out->num_entries] = list[i].successor;
        out->probabilities[out->num_entries] = list[i].probability;
        out->rewards[out->num_entries] = list[i].reward;
        out->bounds[out->num_rows] = ++out->num_entries;
    }
}

void tm_group(const tm_coded *fields, int32_t count, tm_grouped *out, tm_call *call) {
    int32_t *states = TM_NEW(call, int32_t, count);
    int32_t *next = TM_NEW(call, int32_t, (size_t)out->num_states + 1); /* free place in `list` */
    transition *list = TM_NEW(call, transition, count);
    TM_EACH(i, count, call) {
        states[i] = number(fields, STATE, i, out->num_states);
        if (states[i] < 0) tm_fail(call, TM_BAD_STATE);
        else next[states[i] + 1]++;
    }
    TM_EACH(state, out->num_states, call) next[state + 1] += next[state];
    TM_EACH(i, count, call)
        list[next[states[i]]++] = (transition){
            number(fields, ACTION, i, INT32_MAX), number(fields, SUCCESSOR, i, INT32_MAX), i,
            field(fields, PROBABILITY, i) + 0.0, field(fields, REWARD, i) + 0.0};

    out->repeated[0] = out->repeated[1] = -1;
    TM_EACH(state, out->num_states, call) {
        int32_t first = state ? next[state - 1] : 0, size = next[state] - first;
        sort(list + first, size);
        add_state(out, list + first, size);
        out->first_row[state + 1] = out->num_rows;
        tm_spend(call, 8 * (int64_t)size);
    }
}
