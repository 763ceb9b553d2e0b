"""At γ = 1, how to act in the states from which reward can be gained forever."""

import math
from collections.abc import Sequence

from ..pure import MDP
from ..pure.guards.fates import Fate, paying_loops
from ..pure.guards.graph import approach, owners, successors


def steer_to_gains(mdp: MDP, utilities: Sequence[float], policy: Sequence[int]) -> list[int]:
    """The policy, made to keep to a gaining loop, or to head for one without risk."""
    safe = {
        (state, action)
        for state in mdp.states
        if utilities[state] == math.inf
        for action in mdp.actions(state)
        if all(utilities[successor] > -math.inf for successor in successors(mdp, (state, action)))
    }
    earning, between = set[tuple[int, int]](), set[tuple[int, int]]()
    for loop in paying_loops(mdp, safe):
        if loop.trend == Fate.GAINING:
            earning |= loop.earning
            between |= loop.between
    steered = approach(mdp, between, owners(earning), policy)
    for state, action in sorted(earning, reverse=True):
        steered[state] = action
    return approach(mdp, safe, owners(earning | between), steered)
