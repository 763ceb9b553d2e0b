"""What a proof's bounds are, and whether they are small enough. The twin of csrc/solver/accuracy.c.

A state's *stake* is its utility with every reward counted as a gain.
"""

import math
from array import array
from collections.abc import Sequence

from ..pure import MDP
from ..pure.guards.fates import pay
from ..pure.utilities import with_adversary
from .interface import Accuracy, Proof, Vector, Verdict


def enclose(lower: Vector, upper: Vector, values: Vector) -> Vector:
    """The values' bounds. Unless all are inside their brackets already, all move to the middle.

    Where a bracket holds 0, that is taken.
    """
    brackets = list(zip(lower, upper, strict=True))
    inside = all(low <= values[s] <= high or low == high for s, (low, high) in enumerate(brackets))
    for state, (low, high) in enumerate(brackets):
        if low <= 0 <= high:
            values[state] = 0.0
        elif not inside or low == high:
            values[state] = low + (high - low) / 2
    sides = zip(lower, values, upper, strict=True)
    return array("d", (max(high - v, v - low) * (1 + 2.0**-51) for low, v, high in sides))


def spread(mdp: MDP, bound: float) -> Vector:
    """The same bound for every state with actions. The others are exact."""
    return array("d", (bound if mdp.actions(state) else 0.0 for state in mdp.states))


def judge(mdp: MDP, proof: Proof, gamma: float, asked: Accuracy) -> Verdict:
    excess, blanks = 0.0, 0
    for state, bound in enumerate(proof.bounds):
        if bound <= asked.underflow or not mdp.actions(state):
            continue
        stake = _least_stake(mdp, state, proof.policy[state], gamma, proof.values)
        allowed = max(asked.absolute, asked.finest * stake)
        if asked.relative == math.inf:
            excess = max(excess, bound / allowed)
        elif stake <= bound:
            blanks += 1
        else:
            excess = max(excess, bound / min(allowed, asked.relative * stake))
    return Verdict(excess, blanks, max(proof.bounds))


def _least_stake(mdp: MDP, state: int, action: int, gamma: float, values: Sequence[float]) -> float:
    """No more than the state's stake: its first step's, and then the size of what follows."""
    transitions = mdp.transitions(state, action)
    average = math.fsum(chance * abs(values[to]) for chance, to in transitions)
    worst = min(values[to] for _, to in transitions)
    return abs(pay(mdp, (state, action))) + gamma * with_adversary(mdp.rho, abs(worst), average)
