"""The pure backend's method: policy iteration, exact on small models and by sweeps on others."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise

from ..pure import MDP
from ..pure.checks import check_policy
from ..pure.fates import fates
from ..pure.graph import moves_of
from ..pure.greedy import break_ties
from ..pure.utilities import best_actions, lookahead
from .interface import LEAST_LEAK, Iterate, Survey, Sweep, Vector
from .reduction import Reduced, restrict

ELIMINATION_STATES = 400  # beyond, elimination can take far longer than sweeps
SWEEPS_PER_ROUND = 30
ADVERSARY_ROUNDS = 50


class PlainProblem:
    def __init__(self, mdp: MDP, survey: Survey | None = None) -> None:
        self.mdp, self.survey = mdp, survey or survey_of(mdp)

    @contextmanager
    def iterate(self, gamma: float) -> Iterator[Iterate]:
        yield PlainIterate(self.mdp, gamma)

    def restricted(self, policy: Sequence[int]) -> tuple["PlainProblem", list[int]]:
        policy = check_policy(self.mdp, policy)
        return PlainProblem(restrict(self.mdp, policy)), policy

    def fates(self) -> bytes:
        return bytes(fates(self.mdp, moves_of(self.mdp)))

    def reduced(self, fates: bytes) -> "PlainReduction":
        return PlainReduction(Reduced(self.mdp, fates), self.survey)

    def greedy(self, values: Vector, gamma: float, window: float) -> list[int]:
        best = [best_actions(self.mdp, s, values, gamma, window) for s in self.mdp.states]
        return break_ties(self.mdp, best, values, gamma)

    def largest_excess(self, these: Vector, those: Vector) -> float:
        return max(0.0, *(this - that for this, that in zip(these, those, strict=True)))


class PlainReduction:
    def __init__(self, reduced: Reduced, survey: Survey) -> None:
        self.reduced, self.survey = reduced, survey

    @cached_property
    def problem(self) -> PlainProblem:
        return PlainProblem(self.reduced.mdp, self.survey)

    def utilities(self, values: Vector) -> list[float]:
        return self.reduced.utilities(values)

    def policy(self, iterate: Iterate) -> list[int]:
        return self.reduced.policy(iterate.policy())


def survey_of(mdp: MDP) -> Survey:
    rows = mdp.rows
    spans = list(pairwise(rows.first_entry))
    longest = max((end - begin for begin, end in spans), default=0)
    sums = (math.fsum([-1.0, *rows.probabilities[begin:end]]) for begin, end in spans)
    rewards = rows.rewards, rows.action_rewards, rows.transition_rewards
    return Survey(
        depth=longest * (4 if rows.transition_rewards else 1),  # r(s,a) is then a rounded mean
        drift=max(map(abs, sums), default=0.0),
        gain=sum(max(0.0, max(kind, default=0.0)) for kind in rewards),
        loss=sum(max(0.0, -min(kind, default=0.0)) for kind in rewards),
        transitions=sum(spans[shared][1] - spans[shared][0] for shared in rows.distribution),
    )


class PlainIterate:
    def __init__(self, mdp: MDP, gamma: float) -> None:
        self.mdp, self.gamma, self.bonus, self.window = mdp, gamma, 0.0, 0.0
        self.acting = [state for state in mdp.states if mdp.actions(state)]
        self.v = [0.0 if mdp.actions(state) else mdp.reward(state) for state in mdp.states]
        self.actions = [min(mdp.actions(state), default=0) for state in mdp.states]

    def sweep(self) -> Sweep:
        old, switched = self.v.copy(), 0
        for state in self.acting:
            worth = {a: self._backup(state, a, old) for a in self.mdp.actions(state)}
            self.v[state] = max(worth.values())
            action = next((a for a in worth if worth[a] >= self.v[state] - self.window), 0)
            switched += action != self.actions[state]
            self.actions[state] = action
        changes = [self.v[state] - old[state] for state in self.acting]
        sizes = [abs(values[state]) for values in (old, self.v) for state in self.acting]
        return Sweep(
            low=min(changes, default=math.inf),
            high=max(changes, default=-math.inf),
            size=max(sizes, default=0.0) if all(map(math.isfinite, changes)) else math.inf,
            above=max(0.0, *old),
            below=-min(0.0, *old),
            switched=switched,
            fixed=len(old) - len(self.acting),
        )

    def improve(self, sweep: Sweep, wanted: float) -> None:
        if len(self.acting) <= ELIMINATION_STATES:
            for _ in range(ADVERSARY_ROUNDS):  # the adversary's own policy iteration
                replies = self._replies()
                self._eliminate(replies)
                if replies == self._replies():
                    return
            return
        if self.mdp.rho < 1 and self.gamma < 1:  # against an adversary, sweeps are safe from below
            self.shift(min(sweep.low, 0) / (1 - self.gamma))
        for count in range(SWEEPS_PER_ROUND):
            for state in self.acting[:: -1 if count % 2 else 1]:
                self.v[state] = self._backup(state, self.actions[state], self.v)

    def shift(self, amount: float) -> None:
        for state in self.acting:
            self.v[state] += amount

    def set_terms(self, bonus: float, window: float) -> None:
        self.bonus, self.window = bonus, window

    def set_values(self, values: Sequence[float]) -> None:
        for state in self.acting:
            self.v[state] = values[state]

    def values(self) -> Vector:
        return array("d", self.v)

    def policy(self) -> list[int]:
        return self.actions.copy()

    def _backup(self, state: int, action: int, values: Sequence[float]) -> float:
        future = lookahead(self.mdp, state, values, action, self.gamma)
        return (self.mdp.reward(state) + self.bonus) + future

    def _replies(self) -> dict[int, int]:
        """The successor that the adversary prefers in each state."""
        return {
            state: min(
                (t for _, t in self.mdp.transitions(state, self.actions[state])),
                key=self.v.__getitem__,
            )
            for state in (self.acting if self.mdp.rho < 1 else ())
        }

    def _eliminate(self, replies: dict[int, int]) -> None:
        """Solve for the policy's utilities by taking the states out one at a time.

        Each state's correction is its residual plus a mix of the others', and the leak is the share
        that goes to none. Dividing by the sum of what leaves a state, instead of by one minus what
        stays, avoids all cancellation (Grassmann, Taksar and Heyman).
        """
        leak, residual = len(self.v), len(self.v) + 1  # two more columns
        solved: dict[int, dict[int, float]] = {}
        for state in self.acting:
            action, row = self.actions[state], defaultdict[int, float](float)
            row[leak] = max(1 - self.gamma, LEAST_LEAK)
            row[residual] = self._backup(state, action, self.v) - self.v[state]
            for chance, successor in self.mdp.transitions(state, action):
                row[successor] += self.gamma * self.mdp.rho * chance
            if replies:
                row[replies[state]] += self.gamma * (1 - self.mdp.rho)
            for earlier, its in solved.items():
                if rate := row.pop(earlier, 0.0):
                    for column, value in its.items():
                        row[column] += rate * value
            row.pop(state, None)
            outflow = math.fsum(value for column, value in row.items() if column != residual)
            solved[state] = {column: value / outflow for column, value in row.items()}
        corrections = [0.0] * (leak + 1) + [1.0]
        for state in reversed(self.acting):
            for column, value in solved[state].items():
                corrections[state] += value * corrections[column]
            self.v[state] += corrections[state]
