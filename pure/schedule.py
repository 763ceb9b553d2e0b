"""Rates that fall with experience: the learning rate α(n), and the chance ε(n) of exploring."""

from dataclasses import dataclass

from .errors import ModelError
from .guards.checks import check_finite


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
            object.__setattr__(self, name, check_finite(f"a schedule's {name}", value))
        if not (0 <= self.first <= 1 and self.scale >= 1 and self.power >= 0):
            raise ModelError(f"{self} needs first from 0 to 1, scale >= 1 and power >= 0")

    def __call__(self, n: int) -> float:
        return float(self.first * (self.scale / (self.scale - 1 + n)) ** self.power)


Rate = float | Schedule  # a number is a constant rate

BOOK_RATE = Schedule()
AVERAGING = Schedule(scale=1)


def check_rate(name: str, rate: Rate) -> Schedule:
    if isinstance(rate, Schedule):
        return rate
    if not 0 <= check_finite(name, rate) <= 1:
        raise ModelError(f"{name} must be a number from 0 to 1, or a Schedule, not {rate!r}")
    return Schedule(rate, power=0)
