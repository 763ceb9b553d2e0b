/* Whether arrays from a file can serve as a model just as they are. If not, they are packed anew,
 * which repairs them or names the fault. */
#include "internal.h"

static bool states_are_canonical(const tm_mdp *mdp, int32_t num_actions, tm_call *call) {
    bool good = tm_all_finite(mdp->rewards, mdp->num_states);
    TM_EACH(state, mdp->num_states, call) {
        good &= mdp->terminal[state] <= !tm_has_actions(mdp, state);
        int32_t previous = -1;
        TM_ROWS(row, mdp, state) {
            good &= mdp->actions[row] > previous;
            previous = mdp->actions[row];
        }
        good &= previous < num_actions;
    }
    return good;
}

static bool distributions_are_canonical(const tm_mdp *mdp, tm_call *call) {
    const double *paid = mdp->transition_rewards;
    bool good = true;
    TM_EACH(each, mdp->num_distributions, call) {
        int32_t begin = mdp->first_entry[each], end = mdp->first_entry[each + 1], previous = -1;
        double total = 0.0;
        for (int32_t entry = begin; entry < end; entry++) {
            int32_t successor = mdp->successors[entry];
            if (successor <= previous)
                good &= successor == previous && paid && paid[entry - 1] < paid[entry];
            good &= mdp->probabilities[entry] > 0;
            total += mdp->probabilities[entry];
            previous = successor;
        }
        good &= fabs(total - 1) <= (end - begin) * 0x1p-52;
        tm_spend(call, end - begin);
    }
    return good;
}

static bool walls_are_unreachable(const tm_mdp *mdp, tm_call *call) {
    uint8_t *wall = TM_NEW(call, uint8_t, mdp->num_states), any = false, entered = false;
    TM_EACH(state, mdp->num_states, call)
        any |= wall[state] = !mdp->terminal[state] && !tm_has_actions(mdp, state);
    if (any) TM_EACH(entry, mdp->num_entries, call) entered |= wall[mdp->successors[entry]];
    return !entered;
}

/* Where a distribution pays by transition, r(s,a) must be its mean. */
static bool rewards_agree(const tm_mdp *mdp, tm_call *call) {
    if (mdp->action_rewards && !tm_all_finite(mdp->action_rewards, mdp->num_rows)) return false;
    if (!mdp->transition_rewards) return true;
    double *means = TM_NEW(call, double, mdp->num_distributions);
    bool *pays = TM_NEW(call, bool, mdp->num_distributions), good = true;
    TM_EACH(each, mdp->num_distributions, call) {
        for (int32_t entry = mdp->first_entry[each]; entry < mdp->first_entry[each + 1]; entry++) {
            means[each] += mdp->probabilities[entry] * mdp->transition_rewards[entry];
            pays[each] |= mdp->transition_rewards[entry] != 0;
        }
        good &= isfinite(means[each]) != 0;
    }
    TM_EACH(row, mdp->num_rows, call) {
        int32_t each = mdp->distribution[row];
        good &= !pays[each] || means[each] == tm_action_reward(mdp, row);
    }
    return good;
}

bool tm_is_canonical(const tm_mdp *mdp, int32_t num_actions, tm_call *call) {
    return states_are_canonical(mdp, num_actions, call) && distributions_are_canonical(mdp, call) &&
           walls_are_unreachable(mdp, call) && rewards_agree(mdp, call);
}
