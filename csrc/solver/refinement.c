/* The engine in doubled precision, which proves one side of a bracket: see advantage.h. */
#include "advantage.h"
#include "choice.h"

void tm_refine(tm_engine *engine, const tm_side *side, tm_call *call) {
    engine->side = *side;
    if (engine->coarse) return;
    engine->coarse = TM_NEW(&engine->memory, double, engine->mdp.num_states);
    if (!engine->coarse) tm_fail(call, TM_NO_MEMORY);
    TM_EACH(state, engine->mdp.num_states, call) {
        engine->coarse[state] = engine->values[state];
        engine->values[state] = 0.0;
    }
}

void tm_widen(tm_engine *engine, double negligible, double radius, tm_call *call) {
    TM_EACH(state, engine->mdp.num_states, call) {
        if (engine->policy[state] < 0) continue;
        if (fabs(engine->coarse[state]) <= negligible) engine->coarse[state] = 0.0;
        else engine->values[state] += engine->side.sign * radius;
    }
}

static double rounded_up(double value, int bits) {
    int exponent;
    double fraction = frexp(value, &exponent);
    return ldexp(ceil(ldexp(fraction, bits)), exponent - bits);
}

void tm_raise(tm_engine *engine, int32_t bits, int32_t passes, tm_call *call) {
    const tm_view fine = {engine->values, 0, 0, 0};
    int32_t count = engine->mdp.num_states;
    TM_EACH(state, count, call) if (engine->policy[state] >= 0) {
        engine->coarse[state] = rounded_up(engine->coarse[state] + engine->values[state], bits);
        engine->values[state] = 0.0;
    }
    for (int32_t pass = 0; pass < passes; pass++) TM_EACH_STATE(place, &engine->mdp, call) {
        int32_t state = pass % 2 ? count - 1 - place : place;
        double short_by = 0.0, *value = &engine->coarse[state];
        if (engine->policy[state] >= 0) TM_ROWS(row, &engine->mdp, state)
            short_by = tm_max(short_by, tm_advantage_of(engine, state, row, fine, false).bound);
        /* A little less, or the allowance for rounding would lift it above its plateau. */
        if (short_by > 0) *value = rounded_up(nextafter(*value + 0.999 * short_by, INFINITY), bits);
    }
}

/* Moves into `coarse` all that it can hold. */
static void carry(TM_KERNEL_PARAMETERS) {
    (void)arguments, (void)totals;
    for (int32_t state = block.first; state < block.end; state++) {
        tm_sum sum = tm_carried(engine->coarse[state], engine->values[state]);
        engine->coarse[state] = sum.rounded;
        engine->values[state] = sum.rest;
    }
}

enum { RESIDUAL, EXCESS, SIZE };             /* maxima */
enum { SWITCHED, UNPROVED, FAINT, UNSOUND }; /* sums */

static void check_states(TM_KERNEL_PARAMETERS) {
    (void)arguments;
    const tm_engine e = *engine;
    const tm_view fine = {e.values, 0, 0, 0};
    tm_totals seen = {{0}, {0}};
    for (int32_t state = block.first; state < block.end; state++) {
        if (e.policy[state] < 0) continue;
        tm_contest chosen = tm_new_contest(e.mdp.first_row[state]);
        tm_advantage best = {.bound = -INFINITY};
        double highest = -INFINITY;
        TM_ROWS(row, &e.mdp, state) {
            tm_advantage each = tm_advantage_of(&e, state, row, fine, false);
            if (each.residual > chosen.best) best = each;
            tm_consider(&chosen, row, each.residual);
            highest = tm_max(highest, each.bound);
            seen.sum[FAINT] += each.faint;
            seen.sum[UNSOUND] += isnan(each.residual);
        }
        bool proved = e.side.sign > 0 ? highest <= 0 : best.bound >= 0;
        if (!proved || fabs(chosen.best) > best.bonus) {
            seen.max[RESIDUAL] = tm_max(seen.max[RESIDUAL], fabs(chosen.best));
            seen.max[EXCESS] = tm_max(seen.max[EXCESS], tm_max(1, fabs(chosen.best) / best.bonus));
            seen.sum[SWITCHED] += chosen.row != e.policy[state];
        }
        seen.max[SIZE] = tm_max(seen.max[SIZE], fabs(e.coarse[state]));
        seen.sum[UNPROVED] += !proved;
        seen.sum[UNSOUND] += !isfinite(chosen.best);
        e.policy[state] = chosen.row;
        e.margins[state] = (float)(chosen.best - chosen.earlier);
    }
    *totals = seen;
}

tm_check_report tm_check(tm_engine *engine, tm_call *call) {
    tm_run_slices(engine, carry, NULL, call);
    tm_fill_in(engine, engine->coarse, call);
    tm_fill_in(engine, engine->values, call);
    tm_totals all = tm_run_slices(engine, check_states, NULL, call);
    if (all.sum[UNSOUND] != 0) tm_fail(call, TM_OVERFLOW);
    return (tm_check_report){all.max[RESIDUAL], all.max[EXCESS],   all.max[SIZE],
                             all.sum[SWITCHED], all.sum[UNPROVED], all.sum[FAINT]};
}
