"""The eight functions of the Waterloo cat-and-mouse assignment, counting from 0.

R is the blind cat. A is the clairvoyant cat, who moves at random with probability `rho`.
"""

from collections.abc import Sequence
from functools import cache

from .backends import choose
from .pure import MDP
from .worlds import cat_and_mouse

GAMMA = 0.95
EPSILON = 1e-12  # a last change this small leaves an error under 1e-10

Policy = list[int]
Values = list[float]


def pol2valA(policy: Sequence[int], rho: float) -> Values:
    """Question 5: the policy's value function."""
    return list(
        choose().textbook.policy_evaluation(policy, _world(rho), gamma=GAMMA, epsilon=EPSILON)
    )


def optpolA(rho: float) -> Policy:
    """Question 6: the optimal policy, by policy iteration."""
    return list(choose().textbook.policy_iteration(_world(rho), gamma=GAMMA, epsilon=EPSILON))


def optvalA(rho: float) -> Values:
    """Question 7: the optimal value function, by value iteration."""
    return list(choose().textbook.value_iteration(_world(rho), gamma=GAMMA, epsilon=EPSILON))


def val2polA(values: Sequence[float], rho: float) -> Policy:
    """Question 8: the best policy for these values."""
    return list(choose().textbook.greedy_policy(_world(rho), values, gamma=GAMMA))


def pol2valR(policy: Sequence[int]) -> Values:
    """Question 1."""
    return pol2valA(policy, rho=1)


def optpolR() -> Policy:
    """Question 2."""
    return optpolA(rho=1)


def optvalR() -> Values:
    """Question 3."""
    return optvalA(rho=1)


def val2polR(values: Sequence[float]) -> Policy:
    """Question 4."""
    return val2polA(values, rho=1)


_blind_cat = cache(cat_and_mouse)


def _world(rho: float) -> MDP:
    return _blind_cat().with_adversary(rho)
