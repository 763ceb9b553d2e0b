"""From utilities to a policy: AIMA Equation 17.4."""

from collections.abc import Sequence

from .guards import undiscounted
from .guards.checks import check_gamma, check_utilities
from .model import MDP
from .utilities import best_actions


def greedy_policy(mdp: MDP, utilities: Sequence[float], *, gamma: float) -> list[int]:
    """In each state the action with the best lookahead; action 0 where there is none.

    The lowest-numbered of tied actions wins, except that at γ = 1 one that never finishes loses.
    """
    gamma, utilities = check_gamma(gamma), check_utilities(mdp, utilities)
    best = [best_actions(mdp, state, utilities, gamma) for state in mdp.states]
    return break_ties(mdp, best, utilities, gamma)


def break_ties(
    mdp: MDP, best: Sequence[Sequence[int]], utilities: Sequence[float], gamma: float
) -> list[int]:
    policy = [tied[0] if tied else 0 for tied in best]
    if gamma == 1:
        policy = undiscounted.break_ties_by_finishing(mdp, policy, best, utilities)
    return policy
