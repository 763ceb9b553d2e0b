"""The C backend, as the proofs see it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..accel.binding import Bound
from ..accel.engine import Engine, NativeModel, NativeReduction
from ..pure import MDP
from .interface import Iterate, Survey, Vector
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

    def greedy(self, values: Vector, gamma: float, window: float) -> list[int]:
        return self.model.greedy(values, gamma, window)

    def largest_excess(self, these: Vector, those: Vector) -> float:
        return self.model.largest_excess(these, those)


class FastReduction:
    def __init__(self, original: FastProblem, native: NativeReduction) -> None:
        self.problem = FastProblem(original.mdp, original.threads, native.model)
        self.native = native

    def utilities(self, values: Vector) -> list[float]:
        return self.native.utilities(values)

    def policy(self, iterate: Iterate) -> list[int]:
        assert isinstance(iterate, Strategy)
        return self.native.policy(iterate.engine)
