/* The storage behind passive_adp.c: see tm_learned_model in tabmdp_agents.h. */
#ifndef TM_LEARNED_MODEL_H
#define TM_LEARNED_MODEL_H

#include "model/internal.h"
#include "tabmdp_agents.h"

/* The agent's model, with room for one more place and outcome. NULL without memory. */
tm_learned_model *tm_model_of(tm_agent *agent, tm_call *call);
/* The learned model's number for a state of the world; -1 if it is new. */
static inline int32_t tm_place_of(const tm_learned_model *model, int32_t state) {
    return model->place_of[state] - 1;
}

static inline void tm_average_in(tm_learned_model *model, int32_t row, double paid, double count) {
    model->changed |= paid != model->r[row];
    model->r[row] += (paid - model->r[row]) / count;
}

/* Gives the state a place, and returns that. */
int32_t tm_add_place(tm_learned_model *model, int32_t state);
/* The entry for going from one place to another. A new one starts with no count. */
int32_t tm_entry_of(tm_learned_model *model, int32_t from, int32_t to);
bool tm_is_finite(tm_learned_model *model, tm_call *call);

#endif
