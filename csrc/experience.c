#include "experience.h"

static tm_experience *create(const tm_mdp *world, tm_call *memory) {
    tm_experience *model = TM_NEW(memory, tm_experience, 1);
    if (!model) return NULL;
    model->seen = TM_NEW(memory, int32_t, world->num_states);
    model->left = TM_NEW(memory, int32_t, world->num_states);
    model->tried = TM_NEW(memory, int32_t, world->num_states);
    model->is_seen = TM_NEW(memory, uint8_t, world->num_states);
    model->R = TM_NEW(memory, double, world->num_states);
    model->U_plus = TM_NEW(memory, double, world->num_states);
    model->r = TM_NEW(memory, double, world->num_rows);
    model->first = TM_NEW(memory, int32_t, world->num_rows);
    return memory->status == TM_OK ? model : NULL;
}

static bool make_room(tm_experience *model, tm_call *memory) {
    if (model->num_outcomes + 1 < model->room) return true;
    if (model->room > INT32_MAX / 2) return false;
    int32_t room = model->room ? 2 * model->room : 64;
    void *larger = tm_regrow(memory, model->outcomes, model->room, room, sizeof *model->outcomes);
    if (!larger) return false;
    model->outcomes = larger;
    model->room = room;
    return true;
}

tm_experience *tm_experience_with(tm_agent *agent, int32_t s_new, tm_call *call) {
    if (!agent->grown) agent->grown = create(agent->world, &agent->memory);
    tm_experience *model = agent->grown;
    if (!model || !make_room(model, &agent->memory)) return tm_fail(call, TM_NO_MEMORY), NULL;
    if (!model->is_seen[s_new]) model->is_seen[model->seen[model->num_seen++] = s_new] = true;
    return model;
}

tm_seen_outcome *tm_outcome_of(tm_experience *model, int32_t s, int32_t row, int32_t s_new) {
    int32_t *link = &model->first[row];
    if (!*link && !model->tried[s]++) model->left[model->num_left++] = s;
    while (*link && model->outcomes[*link].s_new != s_new) link = &model->outcomes[*link].next;
    if (!*link) model->outcomes[*link = ++model->num_outcomes].s_new = s_new;
    return &model->outcomes[*link];
}
