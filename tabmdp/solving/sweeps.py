"""The textbook's backup, swept for the other criteria. The twin of csrc/criteria.c."""

import math
import sys
from collections.abc import Iterator
from typing import Any

from ..extras import accelerated
from ..pure import MDP, ModelError
from ..pure.guards.stalls import OVERFLOW
from ..pure.utilities import backup, best_actions


def twin(backend: str) -> Any:
    """This module, or the one that runs its functions in C."""
    return accelerated("criteria") if backend == "accel" else sys.modules[__name__]


def stages(mdp: MDP, gamma: float, final: list[float]) -> Iterator[tuple[list[float], list[int]]]:
    """The utilities and the best actions with 1, 2, 3, ... steps to go."""
    later = final
    while True:
        utilities = _finite([backup(mdp, state, later, gamma) for state in mdp.states])
        yield utilities, [min(best_actions(mdp, s, later, gamma), default=0) for s in mdp.states]
        later = utilities


def relative_sweeps(
    mdp: MDP, bias: list[float], count: int, step: float, anchor: int
) -> tuple[list[float], list[float]]:
    """The bias after `count` partial backups, and what a whole one would add to each state."""

    def gains_of(bias: list[float]) -> list[float]:
        return [backup(mdp, s, bias, 1.0) - bias[s] if mdp.actions(s) else 0.0 for s in mdp.states]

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
