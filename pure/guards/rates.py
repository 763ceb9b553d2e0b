"""Checks of how an agent learns and explores, for both backends."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

from ..errors import ModelError
from ..exploration import Exploration
from ..randomness import SplitMix64
from ..schedule import FADING, Rate, Schedule
from .checks import check_count, check_finite


@dataclass(frozen=True)
class CheckedRate:
    """A user's function of n. C remembers its answers, so they must depend on n alone."""

    name: str
    function: Callable[[int], float]

    def __call__(self, n: int) -> float:
        rate = self.function(n)
        if not isinstance(rate, Real) or not 0 <= rate <= 1:
            raise ModelError(f"{self.name}({n}) must be a number from 0 to 1, not {rate!r:.40}")
        return float(rate)


def check_rate(name: str, rate: Rate) -> Schedule | CheckedRate:
    if callable(rate):
        return rate if type(rate) is Schedule else CheckedRate(name, rate)
    if not isinstance(rate, Real) or not 0 <= rate <= 1:
        raise ModelError(f"{name} must be a number from 0 to 1, or a function of n, not {rate!r}")
    return Schedule(rate, power=0)


def check_exploration(
    epsilon: Rate | None, attempts: int, optimism: float, seed: int, draw_ties: bool
) -> Exploration:
    """Without `epsilon` it fades, or is 0 if `attempts` asks for the exploration function."""
    attempts = check_count("attempts", attempts)
    optimism = math.inf if optimism == math.inf else check_finite("optimism", optimism)
    usual = 0.0 if attempts else FADING
    chance = check_rate("epsilon", usual if epsilon is None else epsilon)
    never = isinstance(chance, Schedule) and not chance.first
    generator = SplitMix64(seed).split()  # the simulator may have the same seed
    return Exploration(optimism, attempts, None if never else chance, generator, bool(draw_ties))
