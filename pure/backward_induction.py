"""Backward induction: the best plan when only so many steps are left."""

from .greedy_policy import greedy_policy
from .model import Model
from .utilities import best_lookahead


def backward_induction(
    mdp: Model, U: list[float], gamma: float, horizon: int
) -> tuple[list[list[float]], list[list[int]]]:
    """Utilities and a policy for each stage, the first stage first. U is what the end is worth."""
    utilities, policies = [U], []
    for _ in range(horizon):  # with 1, 2, 3, ... steps to go
        policies.append(greedy_policy(mdp, U, gamma))
        U = [mdp.reward(s) + best_lookahead(mdp, s, U, gamma) for s in mdp.states]
        utilities.append(U)
    return utilities[::-1], policies[::-1]
