"""The tie rule: actions whose values only rounding separates are equally good."""

import math
from collections.abc import Sequence

from .model import Model

TIE = 1e-12  # values that differ by less than this share of their terms differ only by rounding


def magnitude(mdp: Model, state: int, utilities: Sequence[float], action: int) -> float:
    """Σ P(s′|s,a)·|U(s′)|: rounding in EU grows with its terms, even where they cancel."""
    total = 0.0
    for probability, successor in mdp.transitions(state, action):
        total += probability * abs(utilities[successor])
    return total


def tied_for_best(
    values: dict[int, float], sizes: dict[int, float], widest: float = math.inf
) -> list[int]:
    """The tie rule: the actions whose value only rounding separates from the best."""
    best = max(values, key=values.__getitem__)

    def is_tied(action: int) -> bool:
        window = min(TIE * max(sizes[best], sizes[action]), widest)
        return values[action] == values[best] or values[best] - values[action] < window

    return list(filter(is_tied, values))
