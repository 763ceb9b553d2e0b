"""When to stop iterating, with a proof or without one."""

import math
from collections.abc import Callable

from ..arguments import check_progress
from ..pure.guards.checks import check_positive
from .interface import Accuracy, Iterate

# A hair under 1e-6 of the stake, because the stake is itself taken from the computed values.
DEFAULT_ACCURACY = Accuracy(absolute=1e-6, relative=0.99e-6, finest=2.0**-44, underflow=2.0**-930)
ROUGH_FLOOR = 30  # an error within this factor of the floor may be all rounding
FLOOR_ROUNDS = 8  # how long to go on once only rounding is left
PATIENCE = 2000  # rounds without halving the error, plus two for each state that it might cross
ASIDE_PATIENCE = 100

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
        self.accuracy = (
            DEFAULT_ACCURACY if self.tolerance is None else Accuracy(self.tolerance, math.inf, 0, 0)
        )
        check_progress(progress)
        self.progress, self.states, self.checkpoint = progress, states, checkpoint
        self.patience = PATIENCE + 2 * states
        self.rounds, self.bound = 0, math.inf

    def aside(self) -> "Goal":
        """The same goal for a side calculation, which nobody watches, and which may fail."""
        goal = Goal(self.tolerance, None, self.states)
        goal.patience = ASIDE_PATIENCE
        return goal

    def allowed(self, size: float) -> float:
        """The most that any state's error can be allowed, if the largest utility has this size."""
        absolute, relative, finest, _ = self.accuracy
        return self.tolerance or min(relative * size, max(absolute, finest * size))

    def report(self, iterate: Iterate | None, bound: float | None = None) -> None:
        """One more round is over. Without a new bound, the last one stands."""
        self.rounds, self.bound = self.rounds + 1, self.bound if bound is None else bound
        if self.checkpoint and iterate:
            self.checkpoint(iterate)
        if self.progress:
            self.progress(self.rounds, self.bound)


class Halving:
    """Counts the rounds since an error last halved."""

    def __init__(self) -> None:
        self.record, self.idle = math.inf, 0

    def note(self, error: float) -> None:
        if error < self.record / 2:
            self.record, self.idle = error, 0
        else:
            self.idle += 1


class Stall(Halving):
    """Tells when an error has come down to rounding, or has stopped coming down."""

    def __init__(self, patience: int) -> None:
        super().__init__()
        self.patience, self.at_floor = patience, 0

    def exhausted(self, error: float, floor: float = 0.0) -> bool:
        """Whether more rounds are pointless. `floor` is the least error that rounding allows."""
        self.note(error)
        self.at_floor += error <= floor
        if error == 0 or (self.at_floor >= 2 and error <= floor):
            return True
        return self.idle > (FLOOR_ROUNDS if error <= ROUGH_FLOOR * floor else self.patience)
