/* See pure/guards/counting.py. The counts are a hash table of the moves seen, so memory follows them. */
#include "simulator.h"
#include "tabmdp_agents.h"

enum { NOWHERE = -1, FIRST_BITS = 10 };

typedef struct {
    int32_t from, to;
    int64_t count; /* 0 in a free slot */
    double paid;   /* on average */
    double reward; /* R(to) in the move that first led there; NaN in the others */
} move;

typedef struct {
    tm_agent agent;
    int32_t num_states;
    const uint8_t *terminal; /* [state] */
    const int32_t *actions;  /* [state] the policy */
    move *slots;             /* 2^bits of them, at most half in use */
    int bits;
    int32_t previous, num_places;
    int64_t num_moves, num_starts; /* the moves include those from NOWHERE, which are the starts */
    uint8_t seen[];                /* a bit for each state */
} counter;

#define EACH_MOVE(each, self, call) \
    for (const move *each = (self)->slots; \
         each < (self)->slots + ((size_t)1 << (self)->bits) && !tm_spend(call, 1); each++) \
        if (each->count)

static bool has_seen(const counter *self, int32_t state) {
    return self->seen[state / 8] >> state % 8 & 1;
}

/* The move's slot, or else the free one where it belongs. */
static inline move *find(move *slots, int bits, int32_t from, int32_t to) {
    uint64_t hash = (uint32_t)from * 0x9E3779B97F4A7C15u + (uint32_t)to * 0xBF58476D1CE4E5B9u;
    size_t at = hash >> (64 - bits);
    while ((slots[at].from != from || slots[at].to != to) && slots[at].count)
        at = (at + 1) & (((size_t)1 << bits) - 1);
    return &slots[at];
}

static bool grow(counter *self, tm_call *call) {
    move *slots = calloc((size_t)2 << self->bits, sizeof *slots);
    if (!slots) tm_fail(call, TM_NO_MEMORY);
    tm_prefer_huge_pages(slots, sizeof *slots << (self->bits + 1));
    EACH_MOVE(old, self, call) *find(slots, self->bits + 1, old->from, old->to) = *old;
    if (call->status != TM_OK) {
        free(slots);
        return false;
    }
    free(self->slots);
    self->slots = slots;
    self->bits++;
    return true;
}

/* Kept out of line, since nearly every move has been seen before. */
__attribute__((noinline)) static void add(counter *self, move first, tm_call *call) {
    if (self->num_moves >> (self->bits - 1) && !grow(self, call)) return;
    if (has_seen(self, first.to)) first.reward = NAN;
    else self->num_places++;
    self->seen[first.to / 8] |= 1 << first.to % 8;
    *find(self->slots, self->bits, first.from, first.to) = first;
    self->num_moves++;
    self->num_starts += first.from == NOWHERE;
}

TM_INLINE int32_t act(tm_agent *agent, int32_t state, double reward, double step_reward,
                      tm_call *call) {
    counter *self = (counter *)agent;
    move *known = find(self->slots, self->bits, self->previous, state);
    if (known->count) {
        known->count++;
        if (step_reward != known->paid)
            known->paid += (step_reward - known->paid) / (double)known->count;
    } else {
        add(self, (move){self->previous, state, 1, step_reward, reward}, call);
        if (call->status != TM_OK) return 0;
    }
    self->previous = self->terminal[state] ? NOWHERE : state;
    return self->actions[state];
}

static void end_trial(tm_agent *agent) { ((counter *)agent)->previous = NOWHERE; }

TM_DEFINE_RUN_TRIALS(run_trials, act, end_trial)

static void destroy(tm_agent *agent) {
    free(((counter *)agent)->slots);
    free(agent);
}

tm_agent *tm_new_counter(int32_t num_states, const uint8_t *terminal, const int32_t *actions) {
    counter *self = calloc(1, sizeof *self + (size_t)num_states / 8 + 1);
    move *slots = calloc(1 << FIRST_BITS, sizeof *slots);
    if (!self || !slots) {
        free(self);
        free(slots);
        return NULL;
    }
    *self = (counter){{act, end_trial, run_trials, destroy}, num_states, terminal, actions, slots,
                      FIRST_BITS, .previous = NOWHERE};
    return &self->agent;
}

void tm_size_tally(const tm_agent *agent, tm_tally *tally) {
    const counter *self = (const counter *)agent;
    tally->num_places = self->num_places;
    tally->num_entries = self->num_moves - self->num_starts;
}

/* Two counting sorts: by successor into `by_successor`, and from there by state. */
void tm_fill_tally(const tm_agent *agent, tm_tally *tally, tm_call *call) {
    const counter *self = (const counter *)agent;
    int32_t *place = TM_NEW(call, int32_t, self->num_states), places = 0;
    int64_t *departures = TM_NEW(call, int64_t, self->num_places);
    int64_t *next = TM_NEW(call, int64_t, (size_t)self->num_places + 1);
    const move **by_successor = TM_NEW(call, const move *, tally->num_entries);
    TM_EACH(state, self->num_states, call)
        if (has_seen(self, state)) tally->states[place[state] = places++] = state;

    EACH_MOVE(each, self, call) {
        int32_t to = place[each->to];
        tally->visits[to] += each->count;
        if (!isnan(each->reward)) tally->rewards[to] = each->reward;
        if (each->from == NOWHERE) {
            tally->starts[to] = each->count;
        } else {
            departures[place[each->from]] += each->count;
            tally->first_entry[place[each->from] + 1]++;
            next[to + 1]++;
        }
    }
    TM_EACH(at, places, call) {
        tally->first_entry[at + 1] += tally->first_entry[at];
        next[at + 1] += next[at];
    }
    EACH_MOVE(each, self, call)
        if (each->from != NOWHERE) by_successor[next[place[each->to]]++] = each;

    TM_EACH(at, places, call) next[at] = tally->first_entry[at];
    for (int64_t i = 0; i < tally->num_entries && !tm_spend(call, 1); i++) {
        const move *each = by_successor[i];
        int64_t entry = next[place[each->from]]++;
        tally->successors[entry] = place[each->to];
        tally->frequencies[entry] = (double)each->count / (double)departures[place[each->from]];
        tally->paid[entry] = each->paid;
    }
}
