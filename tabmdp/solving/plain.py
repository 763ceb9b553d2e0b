"""The pure backend, as the proofs see it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from ..pure import MDP
from ..pure.guards.checks import check_policy
from ..pure.guards.fates import fates
from ..pure.guards.graph import moves_of
from ..pure.guards.planning import greedy
from . import accuracy
from .interface import Accuracy, Choices, Iterate, Proof, Survey, Vector, Verdict
from .plain_engine import PlainIterate
from .reduction import Reduced, restrict


class PlainProblem:
    def __init__(self, mdp: MDP, survey: Survey | None = None) -> None:
        self.mdp, self.survey = mdp, survey or survey_of(mdp)

    @contextmanager
    def iterate(self, gamma: float) -> Iterator[Iterate]:
        yield PlainIterate(self.mdp, gamma, self.survey.drift)

    def restricted(self, policy: Sequence[int]) -> tuple["PlainProblem", list[int]]:
        policy = check_policy(self.mdp, policy)
        return PlainProblem(restrict(self.mdp, policy)), policy

    def fates(self) -> bytes:
        return bytes(fates(self.mdp, moves_of(self.mdp)))

    def reduced(self, fates: bytes) -> "PlainReduction":
        return PlainReduction(Reduced(self.mdp, fates), self.survey)

    def actions(self, policy: Choices) -> list[int]:
        return list(policy)

    def greedy(self, values: Vector, gamma: float) -> list[int]:
        return greedy(self.mdp, values, gamma)

    def enclose(self, lower: Vector, upper: Vector, values: Vector) -> Vector:
        return accuracy.enclose(lower, upper, values)

    def spread(self, bound: float) -> Vector:
        return accuracy.spread(self.mdp, bound)

    def judge(self, proof: Proof, gamma: float, asked: Accuracy) -> Verdict:
        return accuracy.judge(self.mdp, proof, gamma, asked)


class PlainReduction:
    def __init__(self, reduced: Reduced, survey: Survey) -> None:
        self.reduced, self.places = reduced, reduced.place
        self.problem = PlainProblem(reduced.mdp, survey)

    def restore(self, proof: Proof) -> Proof:
        values, bounds = (
            self.reduced.values(proof.values, math.inf),
            self.reduced.values(proof.bounds, 0),
        )
        return Proof(values, bounds, self.reduced.policy(proof.policy))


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
