"""Value iteration: AIMA Figure 17.4."""

import math

from .model import Model
from .policy_evaluation import WatchSweep
from .utilities import best_lookahead


def value_iteration(
    mdp: Model, U: list[float], gamma: float, epsilon: float, watch: WatchSweep
) -> list[float]:
    """The utility of each state under the best policy, to within ε. The figure starts U at 0."""
    while True:
        U_new, delta = list(U), 0.0
        for s in mdp.states:
            U_new[s] = mdp.reward(s) + best_lookahead(mdp, s, U, gamma)
            delta = max(delta, abs(U_new[s] - U[s]))
        U = U_new  # the figure returns the older vector, but its guarantee belongs to the newer
        if watch(U, delta) or delta < threshold(epsilon, gamma):
            return U


def threshold(epsilon: float, gamma: float) -> float:
    """The figure stops once  δ < ε(1−γ)/γ.  That needs mending at both ends."""
    if gamma == 0:
        return math.inf  # the future counts for nothing, so the first sweep is exact
    if gamma == 1:
        return math.nextafter(epsilon, math.inf)  # δ ≤ ε, since no δ guarantees anything
    return epsilon * (1 - gamma) / gamma or math.ulp(0)  # δ = 0 stops it, even if this underflows
