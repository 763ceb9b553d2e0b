"""One step of lookahead: the vocabulary in which every algorithm is written."""

from collections.abc import Sequence

from .model import Model


def calc_eu(mdp: Model, s: int, U: Sequence[float], a: int) -> float:
    """The expected utility of the next state:  Σ P(s′|s,a)·U[s′]."""
    eu = 0.0
    for p, s_new in mdp.transitions(s, a):
        eu += p * U[s_new]
    if mdp.rho == 1:  # no adversary
        return eu
    return with_adversary(mdp.rho, min(U[s_new] for _, s_new in mdp.transitions(s, a)), eu)


def calc_meu(mdp: Model, s: int, U: Sequence[float]) -> float:
    """The maximum expected utility:  max_a Σ P(s′|s,a)·U[s′].  It is 0 without actions."""
    return max((calc_eu(mdp, s, U, a) for a in mdp.actions(s)), default=0.0)


def lookahead(mdp: Model, s: int, U: Sequence[float], a: int, gamma: float) -> float:
    """γ·calc_eu, in a world where the action may pay a reward r(s,a) of its own."""
    return mdp.action_reward(s, a) + gamma * calc_eu(mdp, s, U, a)


def best_lookahead(mdp: Model, s: int, U: Sequence[float], gamma: float) -> float:
    """γ·calc_meu, in such a world."""
    return max((lookahead(mdp, s, U, a, gamma) for a in mdp.actions(s)), default=0.0)


def with_adversary(rho: float, worst: float, average: float) -> float:
    """Chance picks the next state with probability ρ. Otherwise an adversary picks the worst."""
    if rho in (0, 1):  # the other term may be infinite, and 0·∞ is no number
        return average if rho else worst
    return (1 - rho) * worst + rho * average
