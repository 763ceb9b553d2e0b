"""One run: trials up to each point of the curve, and there a measure of what the agent knows."""

import math
import time
from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from ..pure import ModelError
from ..pure.guards.counting import Tally
from ..pure.guards.seen import Seen
from ..pure.guards.undiscounted import break_ties_by_finishing
from ..pure.ties import argmax
from ..solving import evaluate
from .curves import Point, gaps
from .learned_model import seen_model, utilities_of
from .task import Task

BATCH_SECONDS = 0.05  # between reports of progress


class Knowledge(NamedTuple):
    seen: Seen
    policy: list[int] | None = None  # an active agent's, for every state
    tally: Tally | None = None  # ADP's
    q_in_turn: Sequence[float] | None = None  # an active agent's, at the end


class Record(NamedTuple):
    seed: int
    curve: list[Point]
    knowledge: Knowledge


def run(
    task: Task,
    trial_counts: Sequence[int],
    seed: int,
    stop: bytearray,
    report: Callable[[int], object],
) -> Record:
    """`report` hears how many trials are done. Setting the byte in `stop` ends the run."""
    agent = task.new_agent(seed)
    simulator = task.simulator(agent, seed, task.max_steps, stop)
    examiner, curve = Examiner(task, agent), []
    trials, steps, batch = 0, 0, 1
    for count in trial_counts:
        earlier_trials, earlier_steps, simulator.reward = trials, steps, 0.0
        while trials < count:
            began, more = time.monotonic(), min(batch, count - trials)
            steps += simulator.run(more)
            report(trials := trials + more)
            if more == batch and time.monotonic() - began < BATCH_SECONDS:
                batch *= 2
        knowledge = examiner.knowledge(final=count == trial_counts[-1])
        totals = simulator.reward, steps - earlier_steps
        reward, length = (total / (trials - earlier_trials) for total in totals)
        point = examiner.point(trials, steps, knowledge)
        curve.append(point._replace(reward=reward, length=length))
    return Record(seed, curve, knowledge)


class Examiner:
    """Compares an agent with the truth."""

    def __init__(self, task: Task, agent: Any) -> None:
        self.task, self.agent = task, agent
        self.settings = task.gamma, task.tolerance, task.backend
        self.policy: list[int] | None = None  # the last one evaluated
        self.loss: float | None = None

    def knowledge(self, final: bool) -> Knowledge:
        if self.task.agent == "adp" and self.task.make_agent is None:
            return self._evaluated(self.agent.tally(), final)
        seen = self.agent.seen()
        if self.agent.passive:
            return Knowledge(seen)
        return Knowledge(seen, self._greedy(seen), None, self.agent.q_in_turn() if final else None)

    def point(self, trials: int, steps: int, knowledge: Knowledge) -> Point:
        states, utilities, _ = knowledge.seen
        errors = gaps(utilities, map(self.task.exact.__getitem__, states))
        rms = math.hypot(*errors) / math.sqrt(len(errors))
        if knowledge.policy and knowledge.policy != self.policy:  # late in a run, few are new
            self.policy, self.loss = knowledge.policy, self._loss(knowledge.policy)
        if not getattr(self.agent, "has_estimates", True):
            return Point(trials, steps, len(states), None, None, self.loss)
        point = Point(trials, steps, len(states), max(map(abs, errors)), rms, self.loss)
        return point._replace(estimates=self._tracked(knowledge.seen) or None)

    def _tracked(self, seen: Seen) -> dict[Hashable, float | None]:
        def estimate(state: int) -> float | None:
            place = bisect_left(seen.states, state)
            return seen.utilities[place] if state in seen.states[place : place + 1] else None

        return {name: estimate(state) for name, state in self.task.tracked.items()}

    def _greedy(self, seen: Seen) -> list[int] | None:
        """The agent's policy. At γ = 1 waiting ties with moving on, and must lose.

        Only ties at a gain count: the others may be actions that it knows nothing about.
        """
        policy: list[int] | None = self.agent.policy
        if policy is None or self.task.gamma < 1:
            return policy
        gaining = [s for s, utility in zip(seen.states, seen.utilities, strict=True) if utility > 0]
        mdp, q_values = self.task.mdp, self.agent.q_values if gaining else None
        best_of = {s: argmax(q_values[s]) for s in gaining} if q_values else {}
        ties = {s: tied for s, tied in best_of.items() if tied[1:] and policy[s] in tied}
        if not ties:
            return policy
        best = [ties.get(s, [policy[s]]) if mdp.actions(s) else [] for s in mdp.states]
        return break_ties_by_finishing(
            mdp, best, [utility or 0.0 for utility in seen.utilities_in(mdp)]
        )

    def _evaluated(self, tally: Tally, final: bool) -> Knowledge:
        try:
            utilities = utilities_of(seen_model(tally), *self.settings, same_bits=final)
        except ModelError as fault:
            if final or self.task.gamma < 1:
                raise ModelError(
                    f"in the learned model, whose states are those seen, renumbered: {fault}"
                ) from None
            utilities = [math.inf] * len(tally.states)  # an early model may be an endless loop
        return Knowledge(Seen(tally.states, utilities, tally.visits), tally=tally)

    def _loss(self, policy: list[int]) -> float:
        mdp, exact = self.task.mdp, self.task.exact
        try:
            earned = evaluate(mdp, policy, *self.settings, threads=1).utilities
        except ModelError:
            if self.task.gamma < 1:
                raise
            return math.inf  # a half-learned policy can wander too long for any proof
        chances, starts = zip(*mdp.starts(), strict=True)
        lost = gaps(map(exact.__getitem__, starts), map(earned.__getitem__, starts))
        return math.fsum(chance * max(gap, 0.0) for chance, gap in zip(chances, lost, strict=True))
