"""Watches for the loops of the algorithms: they end one that rounding would keep going."""

import math
from collections.abc import Callable
from typing import Any

from ..errors import ModelError
from ..model import MDP

Watch = Callable[[list[Any], Any], object]  # a user's: it returns True to stop

MAX_PATIENCE = 2**20  # sweeps; no run that fails to halve δ in this many is worth waiting for

OVERFLOW = "the utilities overflow a float; scale the rewards down"
CRAWLING = (
    f"the utilities still crawl after {MAX_PATIENCE:,} sweeps: gamma is too close to 1, or a "
    "terminal state too hard to reach, for the textbook method; tabmdp.solve may manage"
)


class SweepWatch:
    """Compares each sweep with a landmark that moves up at sweeps 1, 2, 4, 8, ...

    The loop stops by itself at  δ ≤ `enough`.  Where only rounding is left before that, a `strict`
    watch raises and any other ends the loop. It serves one loop after another.
    """

    def __init__(
        self, enough: float, gamma: float, user: Watch | None = None, strict: bool = True
    ) -> None:
        self.enough, self.gamma, self.user, self.strict = enough, gamma, user, strict
        self.count, self.landmark, self.landmark_delta = 0, list[float](), math.inf

    def __call__(self, utilities: list[float], delta: float) -> bool:
        count, self.count = self.count + 1, 0
        if delta == math.inf:
            raise ModelError(OVERFLOW)
        if (self.user and self.user(list(utilities), delta) is True) or delta <= self.enough:
            return delta > self.enough
        stuck = count > 1 and utilities == self.landmark  # it has come full circle
        if not stuck and count.bit_count() == 1:
            if count > 1 and delta > self.landmark_delta / 2:
                stuck = count * (1 - self.gamma) >= 4  # exact arithmetic would shrink δ sevenfold
                if not stuck and count >= MAX_PATIENCE:
                    raise ModelError(CRAWLING)
            self.landmark, self.landmark_delta = utilities, delta
        if stuck and self.strict:
            raise stalled(delta)
        self.count = 0 if stuck else count
        return stuck


class RoundWatch:
    """Ends policy iteration at a policy that it has tried before, as rounding can make it."""

    def __init__(self, first: list[int], user: Watch | None) -> None:
        self.tried, self.user, self.stopped = [list(first)], user, False

    def __call__(self, policy: list[int], utilities: list[float]) -> bool:
        self.stopped = bool(self.user and self.user(list(self.tried[-1]), list(utilities)) is True)
        self.tried.append(list(policy))
        return self.stopped or policy in self.tried[:-1]


def rounding_level(mdp: MDP) -> float:
    """A change too small to matter: the rounding error of the smallest reward."""
    return mdp.rows.smallest_reward * 2.0**-53


def stalled(delta: float) -> ModelError:
    return ModelError(
        f"epsilon is below rounding: the utilities keep changing by {delta:.1e}; use a larger one"
    )
