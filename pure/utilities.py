"""One step of lookahead: the vocabulary in which every algorithm is written."""

import math
from collections.abc import Sequence

from .guards.checks import check_lookahead
from .model import MDP, Model
from .ties import magnitude, tied_for_best


def expected_utility(mdp: Model, state: int, utilities: Sequence[float], action: int) -> float:
    """EU(s,a) = Σ P(s′|s,a)·U(s′). An adversary makes it  (1−ρ)·min U(s′) + ρ·Σ P(s′|s,a)·U(s′)."""
    average = 0.0
    for probability, successor in mdp.transitions(state, action):
        average += probability * utilities[successor]
    if mdp.rho == 1:
        return average
    worst = min(utilities[successor] for _, successor in mdp.transitions(state, action))
    return blend(mdp.rho, worst, average)


def blend(rho: float, worst: float, average: float) -> float:
    """What an adversary makes of an expectation. The ends stand apart, since 0·∞ is no number."""
    return average if rho == 1 else worst if rho == 0 else (1 - rho) * worst + rho * average


def lookahead(
    mdp: Model, state: int, utilities: Sequence[float], action: int, gamma: float
) -> float:
    """What the action is worth from here on:  r(s,a) + γ·EU(s,a)."""
    expected = expected_utility(mdp, state, utilities, action)
    return mdp.action_reward(state, action) + gamma * expected


def backup(mdp: Model, state: int, utilities: Sequence[float], gamma: float) -> float:
    """The Bellman update:  R(s) + max_a [r(s,a) + γ·EU(s,a)]; just R(s) without actions."""
    values = [lookahead(mdp, state, utilities, action, gamma) for action in mdp.actions(state)]
    return mdp.reward(state) + max(values, default=0.0)


def best_actions(
    mdp: Model, state: int, utilities: Sequence[float], gamma: float, widest: float = math.inf
) -> list[int]:
    """The actions tied for the best lookahead, ascending. No tie is wider than `widest`."""
    values, sizes = {}, {}
    for action in mdp.actions(state):
        values[action] = lookahead(mdp, state, utilities, action, gamma)
        future = magnitude(mdp, state, utilities, action)
        sizes[action] = abs(mdp.action_reward(state, action)) + gamma * future
    return tied_for_best(values, sizes, widest) if values else []


def calc_eu(mdp: MDP, state: int, utilities: Sequence[float], action: int) -> float:
    """The lab's name for `expected_utility`, with checked arguments; 0 without actions."""
    needed = check_lookahead(mdp, state, utilities)
    return expected_utility(mdp, state, needed, action) if mdp.actions(state) else 0.0


def calc_meu(mdp: MDP, state: int, utilities: Sequence[float]) -> tuple[float, int]:
    """The maximum of `calc_eu` over the state's actions, and the action that attains it.

    The lowest-numbered of tied actions wins. A state without actions gives (0, 0).
    """
    needed = check_lookahead(mdp, state, utilities)
    values = {a: expected_utility(mdp, state, needed, a) for a in mdp.actions(state)}
    sizes = {a: magnitude(mdp, state, needed, a) for a in mdp.actions(state)}
    return (max(values.values()), tied_for_best(values, sizes)[0]) if values else (0.0, 0)
