"""The textbook's backup, swept for the other criteria. The twin of csrc/criteria.c."""

import math

from ..pure import MDP, ModelError
from ..pure.guards.stalls import OVERFLOW
from ..pure.utilities import best_lookahead


def relative_sweeps(
    mdp: MDP, bias: list[float], count: int, step: float, anchor: int
) -> tuple[list[float], list[float]]:
    """The bias after `count` partial backups, and what a whole one would add to each state."""

    def gains_of(bias: list[float]) -> list[float]:
        backups = (mdp.reward(s) + best_lookahead(mdp, s, bias, 1.0) for s in mdp.states)
        return [value - bias[s] if mdp.actions(s) else 0.0 for s, value in enumerate(backups)]

    gains = gains_of(bias)
    for _ in range(count):
        shift = bias[anchor] + step * gains[anchor]
        bias = [value + step * gain - shift for value, gain in zip(bias, gains, strict=True)]
        gains = gains_of(bias)
    return bias, _finite(gains)


def _finite(values: list[float]) -> list[float]:
    if not all(map(math.isfinite, values)):
        raise ModelError(OVERFLOW)
    return values
