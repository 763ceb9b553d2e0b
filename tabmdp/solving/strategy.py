"""Which kernels to run between two sweeps, chosen by how the last ones did.

Every round is one of inexact policy iteration. The policy's equations get the cheapest method that
has not yet proved too slow: Jacobi, then incomplete LU, then BiCGStab, and on a small model
elimination. Only counts and residuals decide, never a clock, so every run takes the same route.
"""

import math
from collections.abc import Sequence

from ..accel.engine import BICGSTAB, DIRECT, ILU, JACOBI, Engine
from .interface import Sweep, Vector

TINY, SMALL = 64, 512  # states, up to which elimination comes first, and comes last
MANY_ACTIONS = 12  # per state, beyond which a Gauss-Seidel sweep costs more than it brings
LUMPING = 0.9  # all of it would suit smooth errors best, but is unstable
MOST_DAMPING = 1e-4
FINEST = 1e-3  # the reduction of the residual that makes a round nearly exact
STALLED = 16  # rounds without halving the residual


class Strategy:
    def __init__(self, engine: Engine, gamma: float, states: int, rows: int, whole: bool) -> None:
        """`states` and `rows` count all of the model, of which the engine may hold a part."""
        self.engine, self.gamma, self.states = engine, gamma, states
        rho = engine.model.struct.rho
        self.adversary, self.eliminates = rho < 1, whole and states <= SMALL
        self.relaxes = states < rows <= MANY_ACTIONS * states
        self.sweeps = 4 if rho == 0 else 2  # a pure adversary's replies change at every step
        self.roughest = 0.1 if rows <= MANY_ACTIONS * states else 0.01
        self.method = DIRECT if whole and states <= TINY else JACOBI
        self.ordered: bool | None = None  # whether neighbours have nearby numbers, once it matters
        self.cold, self.lumping = True, 0.0
        self.slow_rounds, self.setbacks, self.resting = 0, 0, 0
        self.record = self.last = math.inf
        self.idle = 0

    def improve(self, sweep: Sweep, wanted: float) -> None:
        residual = max(sweep.high, -sweep.low)
        if not residual > 0:
            return
        self._watch(sweep)
        # While the policy still changes, an exact evaluation is wasted. The methods measure the
        # residual in a norm of their own, so ask for more whenever the last request fell short.
        unsettled = (sweep.switched + 1) / self.states
        useful = min(self.roughest, unsettled * (1 if self.method == JACOBI else 10))
        reduction = max(useful, wanted / 2 / 10 ** min(self.idle, 6))
        # If the policy never ends, a leak keeps the correction within ten times the values.
        leak = max(1 - self.gamma, min(residual / sweep.size / 10, MOST_DAMPING), 1e-13)

        if self.method == JACOBI:
            self._jacobi(reduction, unsettled)
        elif self.method == DIRECT:
            for _ in range(1 + self.adversary * min(self.idle, STALLED)):  # let her reply settle
                self.engine.correct(DIRECT, leak=leak)
        else:
            self._relax(sweep)
            if self.resting:
                self.resting -= 1
            elif self.method == ILU:
                self._ilu(reduction, leak, unsettled, residual > self.last / 3)
            else:
                self._bicgstab(reduction, leak)
        self.last = residual

    def _watch(self, sweep: Sweep) -> None:
        """After a stall, step back for ever longer to methods that cannot overshoot."""
        span = max(sweep.high, -sweep.low) if sweep.fixed else sweep.high - sweep.low
        self.record, self.idle = (
            (span, 0) if span < self.record / 2 else (self.record, self.idle + 1)
        )
        if self.idle <= STALLED << self.setbacks or self.method in (JACOBI, DIRECT):
            return
        if self.eliminates:
            self.method = DIRECT
        elif self.method == BICGSTAB and self.roughest > FINEST:
            self.roughest, self.idle = FINEST, 0
        elif self.method == BICGSTAB or self.adversary:
            self.setbacks += 1
            self.method, self.slow_rounds, self.lumping = ILU, -STALLED << self.setbacks, 0.0
            self.resting = self.adversary * STALLED << self.setbacks
            self.record, self.idle = math.inf, 0

    def _jacobi(self, reduction: float, unsettled: float) -> None:
        # Without a useful order the other methods cost much more, so Jacobi gets longer.
        steps, slow = (20, 1.0) if self.ordered is False else (100, 0.8)
        done = self.engine.correct(JACOBI, reduction=reduction, steps=steps, slow=slow)
        if done.achieved > reduction:
            if self.ordered is None:
                self.ordered = self.engine.renumber()
            self.slow_rounds += (done.achieved > 0.5) * (STALLED if unsettled < 1e-3 else 1)
            if self.ordered or self.slow_rounds >= STALLED or self.idle > STALLED:
                self.method, self.slow_rounds = ILU, 0

    def _relax(self, sweep: Sweep) -> None:
        if self.cold and self.ordered:  # from below, each sweep keeps the best news that reaches it
            self.engine.shift(min(sweep.low, 0) / max(1 - self.gamma, MOST_DAMPING))
        self.cold = False
        if self.resting or (self.relaxes and self.ordered and sweep.switched):
            for turn in range(self.sweeps):
                self.engine.relax(backwards=turn % 2 == 1)

    def _ilu(self, reduction: float, leak: float, unsettled: float, creeping: bool) -> None:
        done = self.engine.correct(ILU, reduction=reduction, steps=10, leak=leak)
        if (
            self.relaxes
        ):  # a creep may be the policy's news on its way, which no evaluation speeds up
            limit = 0.85 if creeping and unsettled < 0.01 else 0.96
            slow = done.achieved > reduction and done.rate > limit
        else:
            slow = creeping
        self.slow_rounds = self.slow_rounds + 1 if slow else min(self.slow_rounds + 1, 0)
        if self.slow_rounds > self.relaxes:
            self.method = BICGSTAB

    def _bicgstab(self, reduction: float, leak: float) -> None:
        probing = self.ordered and not self.lumping
        steps = 30 if probing else 200 << self.setbacks
        plan = {"reduction": reduction, "leak": leak}
        done = self.engine.correct(BICGSTAB, steps=steps, lumping=self.lumping, **plan)
        if probing and done.steps > 10 and not done.achieved <= 0.1 ** (done.steps / 10):
            self.lumping = LUMPING  # over ten steps a digit: the error is a smooth one
        if not done.achieved <= 0.5:
            self.engine.correct(ILU, steps=20, **plan)
            if self.eliminates:
                self.method = DIRECT

    def sweep(self) -> Sweep:
        report = self.engine.sweep()
        return Sweep(*(getattr(report, name) for name in Sweep._fields))

    def shift(self, amount: float) -> None:
        self.engine.shift(amount)

    def set_terms(self, bonus: float, window: float) -> None:
        self.engine.set_terms(bonus, window)

    def set_values(self, values: Sequence[float]) -> None:
        self.cold, self.record = False, math.inf
        self.engine.set_values(values)

    def values(self) -> Vector:
        return self.engine.values()

    def policy(self) -> list[int]:
        return self.engine.model.actions(self.engine.rows())
