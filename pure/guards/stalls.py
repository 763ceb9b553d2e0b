"""When to stop sweeping: once δ is small enough, or once it is plain that it never will be."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import ModelError
from ..model import MDP

MAX_PATIENCE = 2**20  # sweeps; no run that fails to halve δ in this many is worth waiting for

OVERFLOW = "the utilities overflow a float; scale the rewards down"
CRAWLING = (
    f"the utilities still crawl after {MAX_PATIENCE:,} sweeps: gamma is too close to 1, or a "
    "terminal state too hard to reach, for the textbook method; tabmdp.solve may manage"
)


class Sweep(NamedTuple):
    utilities: list[float]
    delta: float  # the largest change that this sweep made


def converge(sweeps: Iterator[Sweep], threshold: float, gamma: float) -> list[float]:
    """The utilities of the first sweep with  δ ≤ threshold."""
    utilities, delta = settle(sweeps, threshold, gamma)
    if delta > threshold:
        raise stalled(delta)
    return utilities


def settle(sweeps: Iterator[Sweep], threshold: float, gamma: float) -> Sweep:
    """The first sweep with  δ ≤ threshold,  or the one at which only rounding is left.

    Each sweep is compared with a landmark that moves up at sweeps 1, 2, 4, 8, ...
    """
    landmark = Sweep([], math.inf)
    count = 0
    while True:
        sweep, count = next(sweeps), count + 1
        if sweep.delta == math.inf:
            raise ModelError(OVERFLOW)
        if sweep.delta <= threshold or sweep.utilities == landmark.utilities:  # done, or circling
            return sweep
        if count.bit_count() == 1:
            if sweep.delta > landmark.delta / 2:
                if count * (1 - gamma) >= 4:  # exact arithmetic would have shrunk δ sevenfold
                    return sweep
                if count >= MAX_PATIENCE:
                    raise ModelError(CRAWLING)
            landmark = sweep


def rounding_level(mdp: MDP) -> float:
    """A change too small to matter: the rounding error of the smallest reward."""
    return mdp.rows.smallest_reward * 2.0**-53


def stalled(delta: float) -> ModelError:
    return ModelError(
        f"epsilon is below rounding: the utilities keep changing by {delta:.1e}; use a larger one"
    )
