/* What the rounding analysis needs to know of a model: see tabmdp/solving/rounding.py. */
#include "engine.h"

/* |sum - 1|, without the rounding of a plain sum: multiples of 2^-40 add up exactly, and what is
 * left of each chance is too small for its own rounding to matter. */
static double drift_of(const double *chances, int32_t count) {
    enum { LANES = 4 };
    double coarse[LANES] = {-1.0}, fine[LANES] = {0};
    for (int32_t first = 0; first < count; first += LANES)
        for (int32_t lane = 0; lane < LANES; lane++) {
            double chance = lane < count - first ? chances[first + lane] : 0.0;
            double rounded = (chance + 0x1p12) - 0x1p12;
            coarse[lane] += rounded;
            fine[lane] += chance - rounded;
        }
    return fabs((coarse[0] + coarse[1] + coarse[2] + coarse[3]) +
                (fine[0] + fine[1] + fine[2] + fine[3]));
}

static void add_extremes(tm_survey *survey, const double *rewards, int32_t count, tm_call *call) {
    double gain = 0.0, loss = 0.0;
    if (rewards) TM_EACH(i, count, call) {
        gain = tm_max(gain, rewards[i]);
        loss = tm_max(loss, -rewards[i]);
    }
    survey->gain += gain;
    survey->loss += loss;
}

tm_survey tm_survey_of(const tm_mdp *mdp, tm_call *call) {
    tm_survey survey = {0};
    TM_EACH(d, mdp->num_distributions, call) {
        int32_t begin = mdp->first_entry[d], length = mdp->first_entry[d + 1] - begin;
        if (length > survey.longest) survey.longest = length;
        survey.drift = tm_max(survey.drift, drift_of(mdp->probabilities + begin, length));
        tm_spend(call, length);
    }
    int64_t transitions = 0;
    TM_EACH(row, mdp->num_rows, call) transitions += tm_end(mdp, row) - tm_begin(mdp, row);
    survey.transitions = (double)transitions;
    survey.depth = survey.longest * (mdp->transition_rewards ? 4.0 : 1.0); /* r(s,a) is then a mean */
    add_extremes(&survey, mdp->rewards, mdp->num_states, call);
    add_extremes(&survey, mdp->action_rewards, mdp->num_rows, call);
    add_extremes(&survey, mdp->transition_rewards, mdp->num_entries, call);
    return survey;
}
