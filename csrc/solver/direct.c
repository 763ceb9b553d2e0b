/* Exact corrections: by factors.c, or by a library that Python hands the equations to. */
#include "system.h"

enum { RESIDUAL }; /* maximum */
enum { CHANGED };  /* sum */

static void pose(TM_KERNEL_PARAMETERS) {
    tm_direct *direct = &engine->direct;
    double largest = 0.0, changed = 0;
    for (int32_t state = block.first; state < block.end; state++) {
        int32_t row = engine->policy[state];
        tm_equation equation = row < 0 ? (tm_equation){0} : tm_equation_of(engine, state);
        engine->spare[state] = equation.residual;
        largest = tm_max(largest, fabs(equation.residual));
        changed += direct->rows[state] != row || (direct->replies && direct->replies[state] != equation.worst);
        direct->rows[state] = row;
        if (direct->replies) direct->replies[state] = equation.worst;
    }
    totals->max[RESIDUAL] = largest;
    totals->sum[CHANGED] = changed;
}

tm_posed tm_pose(tm_engine *engine, tm_call *call) {
    tm_direct *direct = &engine->direct;
    if (!direct->rows) {
        direct->rows = TM_NEW(&engine->memory, int32_t, engine->mdp.num_states);
        if (engine->mdp.rho < 1) direct->replies = TM_NEW(&engine->memory, int32_t, engine->mdp.num_states);
        if (engine->memory.status != TM_OK) tm_fail(call, TM_NO_MEMORY);
    }
    engine->flat = false;
    tm_totals all = tm_run_slices(engine, pose, NULL, call);
    return (tm_posed){all.max[RESIDUAL], all.sum[CHANGED]};
}

bool tm_factor_policy(tm_engine *engine, double leak, double fill, tm_call *call) {
    tm_direct *direct = &engine->direct;
    tm_chain chain = {&engine->mdp, direct->rows, direct->replies, engine->gamma, leak};
    if (tm_factor(&direct->factors, chain, NULL, engine->mdp.num_states, fill, call)) return true;
    tm_release(&direct->factors.memory, NULL);
    direct->factors = (tm_factors){0};
    return false;
}

void tm_apply_factors(tm_engine *engine, tm_call *call) {
    const tm_factors *factors = &engine->direct.factors;
    double *vector = factors->spare;
    TM_EACH(place, factors->count, call) vector[place] = engine->spare[factors->states[place]];
    tm_substitute(factors, vector, call);
    TM_EACH(place, factors->count, call) engine->values[factors->states[place]] += vector[place];
}

int64_t tm_count_links(const tm_engine *engine, tm_call *call) {
    int64_t count = engine->mdp.num_states;
    TM_EACH(state, engine->mdp.num_states, call) if (engine->policy[state] >= 0)
        count += tm_end(&engine->mdp, engine->policy[state]) - tm_begin(&engine->mdp, engine->policy[state]);
    return count;
}

void tm_export(const tm_engine *engine, double leak, int32_t *first, int32_t *columns,
               double *weights, tm_call *call) {
    const tm_mdp *mdp = &engine->mdp;
    const tm_direct *direct = &engine->direct;
    TM_EACH_STATE(state, mdp, call) {
        int32_t diagonal = first[state], used = diagonal + 1;
        columns[diagonal] = state;
        weights[diagonal] = engine->policy[state] < 0 ? 1.0 : leak;
        if (engine->policy[state] >= 0) TM_ENTRIES(entry, mdp, engine->policy[state]) {
            double rate = engine->gamma * mdp->rho * mdp->probabilities[entry];
            if (direct->replies && direct->replies[state] == entry) rate += engine->gamma * (1 - mdp->rho);
            if (mdp->successors[entry] == state || rate == 0) continue;
            weights[diagonal] += rate;
            columns[used] = mdp->successors[entry];
            weights[used++] = -rate;
        }
        first[state + 1] = used;
    }
}

void tm_get_residuals(const tm_engine *engine, double *residuals, tm_call *call) {
    tm_copy(residuals, engine->spare, &engine->mdp, call);
}

void tm_add_corrections(tm_engine *engine, const double *corrections, tm_call *call) {
    TM_EACH(state, engine->mdp.num_states, call)
        if (engine->policy[state] >= 0) engine->values[state] += corrections[state];
}
