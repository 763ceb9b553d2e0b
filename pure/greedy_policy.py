"""From utilities to a policy: AIMA Equation 17.4."""

from collections.abc import Sequence

from .model import Model
from .ties import best_actions


def greedy_policy(mdp: Model, U: Sequence[float], gamma: float) -> list[int]:
    """π(s) = argmax_a Σ P(s′|s,a)·U[s′].  The lowest tied action wins; without any, 0 stands in."""
    return [min(best_actions(mdp, s, U, gamma), default=0) for s in mdp.states]
