"""The C backend, as the proofs see it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..accel.binding import Bound
from ..accel.engine import BRACKETED, TOO_SLOW, Engine, NativeModel, NativeReduction
from ..pure import MDP
from .fast_engine import FastIterate
from .interface import Accuracy, Choices, Iterate, Proof, Side, Survey, Vector, Verdict
from .methods import Size

GAVE_UP = "Components, in vain"


class FastProblem:
    def __init__(
        self,
        mdp: MDP,
        threads: int,
        model: NativeModel | None = None,
        used: list[str] | None = None,
    ) -> None:
        self.mdp, self.threads, self.model = mdp, threads, model or NativeModel.of(mdp)
        self.survey = Survey(*(getattr(self.model.survey, name) for name in Survey._fields))
        self.used = [] if used is None else used  # the names of the methods that have run

    @contextmanager
    def iterate(self, gamma: float) -> Iterator[Iterate]:
        with Engine.open(self.model, gamma, self.threads) as engine:
            struct, transitions = self.model.struct, self.survey.transitions
            sharing = transitions / max(struct.num_entries, 1)
            size = Size(struct.num_states, struct.num_rows, transitions, sharing, True)
            yield FastIterate(engine, gamma, size, self.used)

    def by_components(self, side: Side) -> Proof | None:
        if GAVE_UP in self.used:  # a reduction would not change that
            return None
        outcome, lower, upper, policy = self.model.by_components(side)
        if outcome != BRACKETED:
            self.used += [GAVE_UP] if outcome == TOO_SLOW else []
            return None
        self.used.append("Components")
        return Proof(lower, self.model.centre(lower, upper), policy)

    def unpaid(self) -> "FastProblem":
        return self.derived(self.model.unpaid())

    def within(self, reduction: "FastReduction") -> "FastProblem":
        return self.derived(self.model.restricted(None, reduction.native.struct.resting))

    def restricted(self, policy: Sequence[int]) -> tuple["FastProblem", Sequence[int]]:
        rows = Bound(self.mdp).policy(policy)
        return self.derived(self.model.restricted(rows)), self.model.actions(rows)

    def derived(self, model: NativeModel) -> "FastProblem":
        return FastProblem(self.mdp, self.threads, model, self.used)

    def fates(self) -> bytes:
        return self.model.fates()

    def reduced(self, fates: bytes, rest: "Vector | None" = None) -> "FastReduction":
        return FastReduction(self, NativeReduction(self.model, fates, rest))

    def actions(self, policy: Choices) -> Sequence[int]:
        return self.model.actions(policy)

    def greedy(self, values: Vector, gamma: float) -> Sequence[int]:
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
        self.problem = original.derived(native.model)
        self.native = native

    @property
    def places(self) -> Sequence[int]:
        return self.native.places()

    def restore(self, proof: Proof, staying: Sequence[int] | None = None) -> Proof:
        values, bounds = (
            self.native.values(proof.values, math.inf),
            self.native.values(proof.bounds, 0),
        )
        return Proof(values, bounds, self.native.policy(proof.policy, staying))
