"""When to stop iterating, with a proof or without one."""

import math
from collections.abc import Callable

from ..optimal import SMALL
from ..pure import ModelError
from ..pure.checks import check_positive
from .interface import Iterate, Survey, Sweep

DEFAULT_TOLERANCE = 1e-6
ROUGH_FLOOR = 30  # an error within this factor of the floor may be all rounding
FLOOR_ROUNDS = 20  # how long to go on once only rounding is left
PATIENCE = 2000  # rounds without halving the error, plus two for each state that it might cross

Progress = Callable[[int, float], object]


class Goal:
    """The error that the user allows, and the rounds spent so far."""

    def __init__(
        self,
        tolerance: float | None,
        progress: Progress | None,
        states: int,
        checkpoint: Callable[[Iterate], None] | None = None,
    ) -> None:
        self.tolerance = None if tolerance is None else check_positive("tolerance", tolerance)
        self.progress, self.states, self.checkpoint = progress, states, checkpoint
        self.rounds = 0

    def aside(self) -> "Goal":
        """The same goal for a side calculation, which nobody watches or resumes."""
        return Goal(self.tolerance, None, self.states)

    def allowed(self, floor: float) -> float:
        """`floor` is the least error that rounding lets one prove."""
        return max(DEFAULT_TOLERANCE, floor) if self.tolerance is None else self.tolerance

    def report(self, bound: float, iterate: Iterate) -> None:
        self.rounds += 1
        if self.checkpoint:
            self.checkpoint(iterate)
        if self.progress:
            self.progress(self.rounds, bound)

    def missed(self, bound: float, cause: str) -> ModelError:
        reached = f"the best bound was {bound:.2g}" if bound < math.inf else "no bound was reached"
        return ModelError(
            f"cannot prove an error of at most {self.allowed(0):g}: {reached}. {cause}"
        )


class Watch:
    """Tells when an error has come down to rounding, or has stopped coming down."""

    def __init__(self, goal: Goal, survey: Survey) -> None:
        self.polish = survey.transitions <= SMALL
        self.patience = PATIENCE + 2 * goal.states
        self.record, self.idle, self.at_floor = math.inf, 0, 0

    def exhausted(self, error: float, floor: float, sweep: Sweep, enough: bool = False) -> bool:
        """Whether more rounds are pointless. Sooner so, if the error is small `enough` already."""
        self.record, self.idle = (
            (error, 0) if error < self.record / 2 else (self.record, self.idle + 1)
        )
        self.at_floor += error <= floor
        if self.at_floor >= 2 and error <= floor and not sweep.switched:
            return True
        # Beside a huge utility, smaller ones may be improving unseen: hence `switched`.
        return self.idle > (
            FLOOR_ROUNDS if enough or error <= ROUGH_FLOOR * floor else self.patience
        )
