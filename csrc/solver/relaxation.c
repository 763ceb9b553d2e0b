/* The Gauss-Seidel sweep, which carries news of a better policy across many states at once. */
#include "advantage.h"
#include "choice.h"

static void keep_old_values(TM_KERNEL_PARAMETERS) {
    (void)arguments, (void)totals;
    size_t bytes = (size_t)(block.end - block.first) * sizeof(double);
    memcpy(engine->spare + block.first, engine->values + block.first, bytes);
}

TM_INLINE void relax_body(TM_KERNEL_PARAMETERS, int WIDTH, bool ADVERSARY) {
    (void)totals;
    const tm_engine e = *engine;
    const tm_mdp *mdp = &e.mdp;
    const tm_view view = {e.values, block.first, block.end, e.spare - e.values};
    int32_t count = block.end - block.first, step = *(const bool *)arguments ? -1 : 1;
    for (int32_t state = step > 0 ? block.first : block.end - 1; count-- > 0; state += step) {
        if (e.policy[state] < 0) continue;
        tm_contest chosen = tm_new_contest(mdp->first_row[state]);
        TM_ROWS(row, mdp, state) {
            double expected = tm_expect(mdp, mdp->distribution[row], view, WIDTH, ADVERSARY, true);
            tm_consider(&chosen, row, tm_action_reward(mdp, row) + e.gamma * expected);
        }
        e.values[state] = mdp->rewards[state] + chosen.best;
        e.policy[state] = chosen.row;
    }
}
TM_SPECIALISE(relax, relax_body)

/* Each state goes all the way to its best row's aim, even if that row mostly stays. */
static void relax_refined(TM_KERNEL_PARAMETERS) {
    (void)totals;
    const tm_engine e = *engine;
    const tm_view fine = {e.values, block.first, block.end, e.spare - e.values};
    int32_t count = block.end - block.first, step = *(const bool *)arguments ? -1 : 1;
    for (int32_t state = step > 0 ? block.first : block.end - 1; count-- > 0; state += step) {
        if (e.policy[state] < 0) continue;
        tm_advantage best = {.residual = -INFINITY};
        tm_contest change = tm_new_contest(e.policy[state]);
        TM_ROWS(row, &e.mdp, state) {
            tm_advantage each = tm_advantage_of(&e, state, row, fine, true);
            if (each.residual > best.residual) best = each;
            if (each.outflow > 0) tm_consider(&change, row, each.residual / each.outflow);
        }
        if (best.wanted == 0 || !isfinite(change.best)) continue;
        e.values[state] += change.best;
        e.policy[state] = change.row;
    }
}

void tm_relax(tm_engine *engine, bool backwards, tm_call *call) {
    engine->flat = false;
    tm_run_slices(engine, keep_old_values, NULL, call);
    tm_fill_in(engine, engine->spare, call);
    tm_run_blocks(engine, engine->coarse ? relax_refined : relax, &backwards, call);
}
