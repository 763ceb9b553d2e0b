/* Draws its own first policy, and is done when the greedy policy is the one it has. */
#include <stdlib.h>
#include <time.h>
#include "policy_evaluation.h"
#include "utilities.h"

void policy_iteration(const mdp *m, double epsilon, double gamma, unsigned int *policy) {
    double u[m->numStates], meu;
    unsigned s, best, changes;
    srandom(time(NULL));
    for (s = 0; s < m->numStates; s++) {
        unsigned count = m->numAvailableActions[s];
        policy[s] = count ? m->actions[s][random() % count] : -1;
        u[s] = m->rewards[s];
    }
again:
    policy_evaluation(policy, m, epsilon, gamma, u);
    for (s = changes = 0; s < m->numStates; s++) {
        calc_meu(m, s, u, &meu, &best);
        if (m->numAvailableActions[s] && best != policy[s]) policy[s] = best, changes++;
    }
    if (changes) goto again;
}
