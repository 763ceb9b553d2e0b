/* An exact correction for a small model: see `eliminate` in tabmdp/solving/plain.py. */
#include "system.h"

void tm_eliminate(tm_engine *engine, double least_leak, tm_call *call) {
    const tm_mdp *mdp = &engine->mdp;
    int32_t states = mdp->num_states;
    size_t leak = (size_t)states, residual = leak + 1, width = leak + 2; /* two more columns */
    double *rates = TM_NEW(call, double, (size_t)states * width);

    TM_EACH(state, states, call) {
        double *own = rates + (size_t)state * width;
        own[leak] = 1.0;
        if (engine->policy[state] < 0) continue;
        tm_equation equation = tm_equation_of(engine, state);
        TM_ENTRIES(entry, mdp, engine->policy[state])
            own[mdp->successors[entry]] += tm_rate(mdp, &equation, entry);
        own[leak] = least_leak;
        own[residual] = equation.residual;
    }
    TM_EACH(state, states, call) {
        double *own = rates + (size_t)state * width, outflow = 0.0;
        for (size_t earlier = 0; earlier < (size_t)state; earlier++) {
            const double *its = rates + earlier * width, rate = own[earlier];
            if (rate == 0 || tm_spend(call, states)) continue;
            for (size_t column = earlier + 1; column < width; column++) own[column] += rate * its[column];
        }
        for (size_t column = (size_t)state + 1; column <= leak; column++) outflow += own[column];
        for (size_t column = (size_t)state + 1; column < width; column++) own[column] /= outflow;
    }
    double *correction = engine->spare;
    for (int32_t state = states - 1; state >= 0 && !tm_spend(call, states); state--) {
        const double *own = rates + (size_t)state * width;
        double sum = own[residual];
        for (int32_t later = state + 1; later < states; later++) sum += own[later] * correction[later];
        engine->values[state] += correction[state] = sum;
    }
}
