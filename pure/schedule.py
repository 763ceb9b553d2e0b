"""Rates that fall with experience: the learning rate α(n), and the chance ε(n) of exploring."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

from .errors import ModelError


@dataclass(frozen=True)
class Schedule:
    """first · (scale / (scale − 1 + n)) ^ power,  for n = 1, 2, ...

    The defaults give the book's 60 / (59 + n). `scale=1` gives 1/n, and `power=0` a constant.
    """

    first: float = 1.0
    scale: float = 60.0
    power: float = 1.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, Real) or not math.isfinite(value):
                raise ModelError(f"a schedule's {name} must be a finite number, not {value!r}")
            object.__setattr__(self, name, float(value))
        if not (0 <= self.first <= 1 and self.scale >= 1 and self.power >= 0):
            raise ModelError(f"{self} needs first from 0 to 1, scale >= 1 and power >= 0")

    def __call__(self, n: int) -> float:
        return float(self.first * (self.scale / (self.scale - 1 + n)) ** self.power)


Rate = float | Callable[[int], float]  # a constant, a Schedule, or any other function of n

BOOK_RATE = Schedule()
AVERAGING = Schedule(scale=1)
# ε falls to 0, as SARSA needs, yet so slowly that every action goes on being tried.
FADING = Schedule(scale=100, power=0.5)
