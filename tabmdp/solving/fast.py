"""The C backend, as the proofs see it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..accel.binding import Bound
from ..accel.engine import Engine, NativeModel, NativeReduction
from ..pure import MDP
from .interface import Accuracy, Choices, Iterate, Proof, Survey, Vector, Verdict
from .strategy import Size, Strategy


class FastProblem:
    def __init__(self, mdp: MDP, threads: int, model: NativeModel | None = None) -> None:
        self.mdp, self.threads, self.model = mdp, threads, model or NativeModel.of(mdp)
        self.survey = Survey(*(getattr(self.model.survey, name) for name in Survey._fields))

    @contextmanager
    def iterate(self, gamma: float) -> Iterator[Iterate]:
        with Engine.open(self.model, gamma, self.threads) as engine:
            struct = self.model.struct
            sharing = self.survey.transitions / max(struct.num_entries, 1)
            yield Strategy(engine, gamma, Size(struct.num_states, struct.num_rows, sharing, True))

    def restricted(self, policy: Sequence[int]) -> tuple["FastProblem", list[int]]:
        rows = Bound(self.mdp).policy(policy)
        problem = FastProblem(self.mdp, self.threads, self.model.restricted(rows))
        return problem, self.model.actions(rows)

    def fates(self) -> bytes:
        return self.model.fates()

    def reduced(self, fates: bytes) -> "FastReduction":
        return FastReduction(self, NativeReduction(self.model, fates))

    def actions(self, policy: Choices) -> list[int]:
        return self.model.actions(policy)

    def greedy(self, values: Vector, gamma: float) -> list[int]:
        return self.model.greedy(values, gamma)

    def enclose(self, lower: Vector, upper: Vector, values: Vector) -> Vector:
        return self.model.enclose(lower, upper, values)

    def spread(self, bound: float) -> Vector:
        return self.model.spread(bound)

    def judge(self, proof: Proof, gamma: float, asked: Accuracy) -> Verdict:
        found = self.model.judge(proof.policy, gamma, proof.values, proof.bounds, asked)
        return Verdict(found.excess, found.blanks, found.largest)


class FastReduction:
    def __init__(self, original: FastProblem, native: NativeReduction) -> None:
        self.problem = FastProblem(original.mdp, original.threads, native.model)
        self.native, self.places = native, native.places()

    def restore(self, proof: Proof) -> Proof:
        values, bounds = (
            self.native.values(proof.values, math.inf),
            self.native.values(proof.bounds, 0),
        )
        return Proof(values, bounds, self.native.policy(proof.policy))
