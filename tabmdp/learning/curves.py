"""Learning curves as plain data, and what can be read off them."""

import math
from collections.abc import Hashable, Iterable, Sequence
from itertools import count, takewhile
from typing import NamedTuple


class Point(NamedTuple):
    """How a run stood at one checkpoint. The errors are over the states visited so far."""

    trials: int
    steps: int
    visited: int
    error: float | None  # the largest |learned − exact|; None for an agent without estimates
    rms_error: float | None
    loss: float | None  # an active agent's: what its greedy policy gives up, from the start
    reward: float = 0.0  # of a trial, undiscounted: the mean since the last point
    length: float = 0.0  # the moves of a trial, likewise
    estimates: dict[Hashable, float | None] | None = None  # of the tracked states; None if unseen


class Spread(NamedTuple):
    """Over runs: at most a tenth lie below `low`, and at most a tenth above `high`."""

    low: float
    median: float
    high: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        from statistics import median  # slow to import

        ranked = sorted(values)
        tenth = len(ranked) // 10
        return cls(ranked[tenth], median(ranked), ranked[-1 - tenth])


def log_spaced(trials: int, per_decade: int) -> list[int]:
    """Evenly spaced in the logarithm, rounded to look it: 10, 13, 16, 20, 25, 32, 40, 50, ..."""
    digits = len(str(per_decade - 1)) + 1  # enough to tell neighbours apart
    spaced = (round(float(f"{10 ** (k / per_decade):.{digits}g}")) for k in count())
    return [*dict.fromkeys(takewhile(trials.__gt__, spaced)), trials]


def evenly_spaced(trials: int, every: int) -> list[int]:
    return [*range(every, trials, every), trials]


def trials_needed(curve: Sequence[Point], error: float) -> float:
    """The first checkpoint from which the error stays within the bound; inf if there is none."""
    within = list(takewhile(lambda point: (point.error or 0.0) <= error, reversed(curve)))
    return within[-1].trials if within else math.inf


def gaps(these: Iterable[float], those: Iterable[float]) -> list[float]:
    """The differences, where equal infinities differ by 0."""
    return [0.0 if a == b else a - b for a, b in zip(these, those, strict=True)]
