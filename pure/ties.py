"""argmax, for floats: actions whose values only rounding separates are equally good."""

import math
from collections.abc import Mapping, Sequence

from .model import Model
from .utilities import lookahead

TIE = 1e-12  # values that differ by less than this share of their terms differ only by rounding


def best_actions(
    mdp: Model, s: int, U: Sequence[float], gamma: float, widest: float = math.inf
) -> list[int]:
    """The actions that attain `best_lookahead`, ascending. Only `solve` caps ties by `widest`."""
    values = {a: lookahead(mdp, s, U, a, gamma) for a in mdp.actions(s)}
    sizes = {a: abs(mdp.action_reward(s, a)) + gamma * magnitude(mdp, s, U, a) for a in values}
    return argmax(values, sizes, widest)


def argmax(
    values: Mapping[int, float], sizes: Mapping[int, float] | None = None, widest: float = math.inf
) -> list[int]:
    """The tie rule. `sizes` says how large each value's terms were; by default, as large as it."""
    size = sizes or {a: abs(value) for a, value in values.items()}
    best = max(values, key=values.__getitem__, default=0)

    def is_tied(a: int) -> bool:
        window = min(TIE * max(size[best], size[a]), widest)
        return a == best or values[a] == values[best] or values[best] - values[a] < window

    return list(filter(is_tied, values))


def magnitude(mdp: Model, s: int, U: Sequence[float], a: int) -> float:
    """Σ P(s′|s,a)·|U[s′]|: rounding in a sum grows with its terms, even where they cancel."""
    total = 0.0
    for p, s_new in mdp.transitions(s, a):
        total += p * abs(U[s_new])
    return total
