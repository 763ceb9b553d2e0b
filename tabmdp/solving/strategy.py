"""Which kernels to run between two sweeps, chosen by how the last ones did.

Every round is one of inexact policy iteration. The policy's equations get the cheapest method that
has not yet proved too slow: Jacobi, then incomplete LU, then BiCGStab, then elimination.
Only counts and residuals decide, never a clock, so every run takes the same route.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..accel.engine import BICGSTAB, DIRECT, ILU, JACOBI, Engine
from .interface import LEAST_LEAK, Check, Choices, Side, Sweep, Vector

TINY = 64  # states, up to which elimination comes first
MANY_ACTIONS = 12  # per state, beyond which more sweeps cost more than they bring
QUICK = 0.8  # a rate at which one more step is always worth its cost
FINEST = 1e-3  # the reduction of the residual that makes a round nearly exact
LUMPING = 0.9  # all of it would suit smooth errors best, but is unstable
MOST_DAMPING = 1e-4
NEARLY_UNDISCOUNTED = 1e-5
LEAST_WORK, LEAST_BYTES = 1e8, 5e8  # that an elimination is allowed
STALLED = 16  # rounds without halving the residual


class Size(NamedTuple):
    """Of the whole model, even where the engine holds only a part."""

    states: int
    rows: int
    sharing: float  # transitions for each one stored
    whole: bool


class Strategy:
    def __init__(self, engine: Engine, gamma: float, size: Size) -> None:
        self.engine, self.gamma, self.size = engine, gamma, size
        self.adversary = engine.model.struct.rho < 1
        self.transitions: float = engine.model.survey.transitions
        self.relaxes = size.states < size.rows <= MANY_ACTIONS * size.states
        self.roughest = 0.1 if size.rows <= MANY_ACTIONS * size.states else 0.01

        self.method = DIRECT if size.whole and size.states <= TINY else JACOBI
        self.ordered: bool | None = None  # whether neighbours have nearby numbers, once it matters
        self.cold, self.lumping = True, 0.0
        self.slow_rounds = 0  # of the current method; a setback puts it below 0
        self.record = self.last = math.inf  # residuals
        self.idle = self.setbacks = 0
        self.spent = self.refused = 0.0  # work on BiCGStab; the most that elimination exceeded
        self.replies = 1  # corrections in a round, so that an adversary's best reply can settle

    def improve(self, sweep: Sweep, wanted: float) -> None:
        residual = max(sweep.high, -sweep.low)
        if not residual > 0:
            return
        self._watch(residual if sweep.fixed else sweep.high - sweep.low)
        # While the policy still changes, an exact evaluation is wasted. The methods measure the
        # residual in a norm of their own, so ask for more whenever the last request fell short.
        unsettled = (sweep.switched + 1) / self.size.states
        useful = min(self.roughest, unsettled * (1 if self.method == JACOBI else 10))
        reduction = max(useful, wanted / 2 / 10 ** min(self.idle, 6))
        # If the policy never ends, a leak keeps the correction within ten times the values.
        leak = max(1 - self.gamma, min(residual / sweep.size / 10, MOST_DAMPING), LEAST_LEAK)

        if self.method == JACOBI:
            self._jacobi(reduction, unsettled)
        else:
            if self.cold and self.ordered:
                self._start_from_below(sweep)
            self.cold = False
            self._spread_news(sweep, far=wanted < FINEST)
            self._evaluate(residual, reduction, leak, unsettled)
        self.last = residual

    def approach(self, check: Check) -> None:
        self._watch(check.residual)
        unsettled = (check.switched + 1) / self.size.states
        useful = min(self.roughest, 10 * unsettled) if check.switched else FINEST**2
        reduction = max(useful, 1 / check.excess / 4 / 10 ** min(self.idle, 6))
        damping = min(check.residual / check.size / 10, MOST_DAMPING) if check.size else 0.0
        if self.ordered and check.switched:
            self.engine.relax(backwards=False)
            self.engine.relax(backwards=True)
        leak = 1 - self.gamma or max(damping, LEAST_LEAK)
        self._evaluate(check.residual, reduction, leak, unsettled)
        self.last = check.residual

    def _evaluate(self, residual: float, reduction: float, leak: float, unsettled: float) -> None:
        first = self._correct(reduction, leak, unsettled, creeping=residual > self.last / 3)
        # Switching both sides at once can cycle, so the agent waits for the adversary.
        for _ in range(self.replies - 1):
            if self._correct(reduction, leak, unsettled, creeping=False) <= first * reduction:
                break

    def _watch(self, span: float) -> None:
        """After a stall, be more exact; failing that, go back for a while to what is safe."""
        self.idle += 1
        if span < self.record / 2:
            self.record, self.idle = span, 0
        if self.adversary and self.idle > (2 if self.method in (BICGSTAB, DIRECT) else STALLED):
            self.replies = 2 * STALLED
        if self.idle <= STALLED << self.setbacks or self.method != BICGSTAB:
            return
        if self.roughest > FINEST:
            self.roughest, self.idle = FINEST, 0
        elif not self._turn_to_elimination():
            self.setbacks += 1
            self.method, self.slow_rounds, self.lumping = ILU, -STALLED << self.setbacks, 0.0
            self.record, self.idle = math.inf, 0

    def _turn_to_elimination(self) -> bool:
        """It may cost as much as has been spent without it, so neither choice is regretted much."""
        if self.size.whole and max(self.spent, LEAST_WORK) > 2 * self.refused:
            self.method = DIRECT
        return bool(self.method == DIRECT)

    def _correct(self, reduction: float, leak: float, unsettled: float, creeping: bool) -> float:
        """Returns the policy's residual as it was before."""
        if self.method == ILU:
            return self._ilu(reduction, leak, unsettled, creeping)
        if self.method == BICGSTAB:
            return self._bicgstab(reduction, leak)
        work, memory = max(self.spent, LEAST_WORK), max(8 * self.transitions, LEAST_BYTES)
        done = self.engine.correct(DIRECT, leak=leak, work=work, bytes=memory)
        if done.achieved:
            self.method, self.refused = BICGSTAB, work
        return done.residual

    def _start_from_below(self, sweep: Sweep) -> None:
        """From there, a sweep keeps the best news that reaches it."""
        if 1 - self.gamma > NEARLY_UNDISCOUNTED or not (sweep.fixed and self.size.whole):
            self.engine.shift(min(sweep.low, 0) / max(1 - self.gamma, MOST_DAMPING))
            return
        # No constant is low enough, but the utilities of a policy that finishes are.
        self.engine.head_for_ends()
        leak = max(1 - self.gamma, LEAST_LEAK)
        first = self._correct(FINEST, leak, 0.0, creeping=True)
        for _ in range(STALLED):
            if self._correct(FINEST, leak, 0.0, creeping=True) <= first * FINEST:
                break
        if self.method == BICGSTAB:
            self.method, self.slow_rounds = ILU, 0

    def _spread_news(self, sweep: Sweep, far: bool) -> None:
        """More Bellman sweeps, so that a better action is felt beyond its neighbours."""
        if not (self.relaxes and self.ordered and sweep.switched and far):
            return
        # Only Jacobi's sweep gains from shared rows; only Gauss-Seidel's carries news a long way.
        if self.size.sharing >= 2 and self.idle < STALLED:
            for _ in range(6 if self.adversary else 3):
                self.engine.sweep()
        else:
            self.engine.relax(backwards=False)
            self.engine.relax(backwards=True)

    def _jacobi(self, reduction: float, unsettled: float) -> None:
        # Without a useful order the other methods cost much more, so Jacobi gets longer: for about
        # as much work as a sweep.
        actions = self.size.rows // self.size.states
        steps = min(max(actions - 1, 2), 20) if self.ordered is False else 2
        done = self.engine.correct(JACOBI, reduction=reduction, steps=steps, quick=QUICK)
        if done.achieved > reduction or self.idle > STALLED:
            if self.ordered is None:
                self.ordered = self.engine.renumber()
            self.slow_rounds += (done.achieved > 0.5) * (STALLED if unsettled < FINEST else 1)
            if self.ordered or self.slow_rounds >= STALLED or self.idle > STALLED:
                self.method, self.slow_rounds = ILU, 0

    def _ilu(self, reduction: float, leak: float, unsettled: float, creeping: bool) -> float:
        done = self.engine.correct(ILU, reduction=reduction, steps=10, quick=QUICK, leak=leak)
        slow = creeping
        if self.relaxes:  # a creep may be news on its way, which no evaluation speeds up
            limit = 0.85 if creeping and unsettled < 0.01 else 0.96
            slow = done.achieved > reduction and done.rate > limit
        self.slow_rounds = self.slow_rounds + 1 if slow else min(self.slow_rounds + 1, 0)
        if self.slow_rounds > self.relaxes or (self.idle > STALLED and self.slow_rounds >= 0):
            self.method = BICGSTAB
        return done.residual

    def _bicgstab(self, reduction: float, leak: float) -> float:
        probing = self.ordered and not self.lumping
        plan = {"reduction": reduction, "leak": leak}
        steps = 30 if probing else 200 << min(self.setbacks, 3)
        done = self.engine.correct(BICGSTAB, steps=steps, lumping=self.lumping, **plan)
        self.spent += 4 * done.steps * self.transitions * self.size.states / self.size.rows
        if not done.achieved <= 0.5:
            self.engine.correct(ILU, steps=20, **plan)
            self.lumping /= 2
        if probing and done.steps > 10 and not done.achieved <= 0.1 ** (done.steps / 10):
            self.lumping = LUMPING  # over ten steps a digit: the error is a smooth one
        elif not done.achieved <= max(reduction, 0.1):
            self._turn_to_elimination()
        return done.residual

    def sweep(self) -> Sweep:
        report = self.engine.sweep()
        return Sweep(*(getattr(report, name) for name in Sweep._fields))

    def shift(self, amount: float) -> None:
        self.engine.shift(amount)

    def refine(self, side: Side) -> None:
        if self.ordered is None and self.method == JACOBI:
            self.ordered = self.engine.renumber()
        if self.method == JACOBI:  # which leaves a constant to the proof for all states at once
            self.method = BICGSTAB
        self.record, self.last, self.idle = math.inf, math.inf, 0
        self.engine.refine(side)

    def check(self) -> Check:
        report = self.engine.check()
        return Check(*(getattr(report, name) for name in Check._fields))

    def widen(self, negligible: float, radius: float) -> None:
        self.engine.widen(negligible, radius)

    def break_ties(self, terms: float, widest: float) -> float:
        return self.engine.break_ties(terms, widest)

    def set_values(self, values: Sequence[float]) -> None:
        self.cold, self.record = False, math.inf
        self.engine.set_values(values)

    def values(self) -> Vector:
        return self.engine.values()

    def policy(self) -> Choices:
        return self.engine.rows()
