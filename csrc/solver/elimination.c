/* An exact correction, by taking the states out one at a time: see `_eliminate` in
 * tabmdp/solving/plain.py. Here the state that makes the fewest new entries goes first (Markowitz),
 * so chains and trees take linear time, and grids little more.
 */
#include "system.h"

typedef struct {
    double rate;
    int32_t to;
} entry;

typedef struct {
    entry *out;     /* to states that are still there, itself aside */
    int32_t *in;    /* from states that may have gone since */
    int32_t num_out, room_out, num_in, room_in;
    int32_t sources; /* how many of `in` are still there */
    int32_t place;   /* in the heap, or -1 once gone */
    double leak, residual;
} node;

typedef struct {
    int64_t cost;
    int32_t state;
} ranked;

typedef struct {
    node *nodes;
    ranked *heap;
    int32_t count;     /* in the heap */
    int32_t *position; /* [state] within the row being changed, plus 1 */
    char *spare;       /* the rest of the last piece of memory */
    size_t spare_bytes;
    double work, bytes; /* still allowed */
    tm_call *call;
} network;

/* A larger copy of a list. The old one is not reused, which at most doubles the memory. */
static void *grown(network *net, const void *list, int32_t count, int32_t *room, size_t size) {
    enum { PIECE = 1 << 16 };
    if (count > INT32_MAX / 4) return NULL;
    *room = 2 * count + 4;
    size_t bytes = (size_t)*room * size;
    if ((net->bytes -= (double)bytes) < 0) return NULL;
    if (bytes > net->spare_bytes) {
        net->spare_bytes = bytes + PIECE;
        if (!(net->spare = TM_NEW(net->call, char, net->spare_bytes))) return NULL;
    }
    void *copy = count ? memcpy(net->spare, list, (size_t)count * size) : net->spare;
    net->spare += bytes;
    net->spare_bytes -= bytes;
    return copy;
}

/* Adds to the rate from one state to another. The row's entries must be in `position`. */
static bool add_rate(network *net, int32_t from, int32_t to, double rate) {
    node *source = &net->nodes[from], *target = &net->nodes[to];
    if (to == from || rate == 0) return true;
    if (net->position[to]) {
        source->out[net->position[to] - 1].rate += rate;
        return true;
    }
    if (source->num_out == source->room_out &&
        !(source->out = grown(net, source->out, source->num_out, &source->room_out, sizeof(entry))))
        return false;
    if (target->num_in == target->room_in &&
        !(target->in = grown(net, target->in, target->num_in, &target->room_in, sizeof(int32_t))))
        return false;
    source->out[source->num_out++] = (entry){rate, to};
    net->position[to] = source->num_out;
    target->in[target->num_in++] = from;
    target->sources++;
    return true;
}

static void clear_positions(network *net, const node *row) {
    for (int32_t i = 0; i < row->num_out; i++) net->position[row->out[i].to] = 0;
}

static void put_at(network *net, int32_t place, ranked item) {
    net->heap[place] = item;
    net->nodes[item.state].place = place;
}

/* Moves a state within the heap to where its present cost belongs. */
static void rerank(network *net, int32_t state) {
    const node *own = &net->nodes[state];
    ranked item = {(int64_t)own->sources * own->num_out, state};
    int64_t place = own->place;
    for (; place > 0 && net->heap[(place - 1) / 2].cost > item.cost; place = (place - 1) / 2)
        put_at(net, (int32_t)place, net->heap[(place - 1) / 2]);
    for (int64_t child; (child = 2 * place + 1) < net->count; place = child) {
        child += child + 1 < net->count && net->heap[child + 1].cost < net->heap[child].cost;
        if (net->heap[child].cost >= item.cost) break;
        put_at(net, (int32_t)place, net->heap[child]);
    }
    put_at(net, (int32_t)place, item);
}

/* Whatever `from` sent to the state that has gone now goes where that one sent it. */
static bool bypass(network *net, int32_t from, int32_t gone) {
    node *source = &net->nodes[from];
    const node *middle = &net->nodes[gone];
    double rate = 0.0;
    int32_t kept = 0;
    for (int32_t i = 0; i < source->num_out; i++) {
        entry each = source->out[i];
        if (each.to == gone) rate = each.rate;
        else source->out[kept] = each, net->position[each.to] = ++kept;
    }
    source->num_out = kept;
    source->leak += rate * middle->leak;
    source->residual += rate * middle->residual;
    for (int32_t i = 0; i < middle->num_out; i++)
        if (!add_rate(net, from, middle->out[i].to, rate * middle->out[i].rate)) return false;
    clear_positions(net, source);
    int64_t work = (int64_t)source->num_out + middle->num_out + 16;
    return (net->work -= (double)work) > 0 && !tm_spend(net->call, work);
}

/* Takes out the cheapest state, and leaves it just past the heap's end. */
static bool take_out(network *net) {
    ranked cheapest = net->heap[0], last = net->heap[--net->count];
    node *own = &net->nodes[cheapest.state];
    put_at(net, 0, last);
    if (net->count) rerank(net, last.state);
    net->heap[net->count] = cheapest;
    own->place = -1;

    double outflow = own->leak;
    for (int32_t i = 0; i < own->num_out; i++) outflow += own->out[i].rate;
    for (int32_t i = 0; i < own->num_out; i++) own->out[i].rate /= outflow;
    own->leak /= outflow;
    own->residual /= outflow;
    for (int32_t i = 0; i < own->num_in; i++) {
        if (net->nodes[own->in[i]].place < 0) continue;
        if (!bypass(net, own->in[i], cheapest.state)) return false;
        rerank(net, own->in[i]);
    }
    for (int32_t i = 0; i < own->num_out; i++) {
        net->nodes[own->out[i].to].sources--;
        rerank(net, own->out[i].to);
    }
    return true;
}

tm_correction_report tm_eliminate(tm_engine *engine, const tm_plan *plan, tm_call *call) {
    const tm_mdp *mdp = &engine->mdp;
    int32_t states = mdp->num_states;
    network net = {TM_NEW(call, node, states), TM_NEW(call, ranked, states), 0,
                   TM_NEW(call, int32_t, states), NULL, 0, plan->work, plan->bytes, call};
    tm_correction_report report = {.achieved = 1.0};

    TM_EACH(state, states, call) {
        node *own = &net.nodes[state];
        own->leak = 1.0;
        if (engine->policy[state] < 0) continue;
        tm_equation equation = tm_equation_of(engine, state);
        TM_ENTRIES(at, mdp, engine->policy[state])
            if (!add_rate(&net, state, mdp->successors[at], tm_rate(mdp, &equation, at))) return report;
        clear_positions(&net, own);
        own->leak = plan->leak;
        own->residual = equation.residual;
        report.residual = tm_max(report.residual, fabs(equation.residual));
        tm_spend(call, own->num_out);
    }
    TM_EACH(state, states, call) {
        net.nodes[state].place = net.count++;
        rerank(&net, state);
    }
    TM_EACH(turn, states, call) if (!take_out(&net)) return report;
    if (call->status != TM_OK) return report;

    double *correction = engine->spare;
    TM_EACH(turn, states, call) {
        int32_t state = net.heap[turn].state;
        const node *own = &net.nodes[state];
        double sum = own->residual;
        for (int32_t i = 0; i < own->num_out; i++) sum += own->out[i].rate * correction[own->out[i].to];
        engine->values[state] += correction[state] = sum;
    }
    report.achieved = 0.0;
    return report;
}
