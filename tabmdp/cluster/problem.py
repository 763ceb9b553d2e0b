"""A model spread over ranks, as the proof sees it: one problem, with the whole model's numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..accel.engine import Engine
from ..solving.fast import FastProblem
from ..solving.fast_engine import FastIterate
from ..solving.interface import Accuracy, Iterate, Proof, Survey, Verdict
from ..solving.methods import Size
from .halo import Halo
from .parts import Part


class SharedProblem(FastProblem):
    def __init__(self, comm: Any, part: Part, threads: int) -> None:
        super().__init__(part.mdp, threads)
        self.halo = Halo(comm, part)
        depth, drift, gain, loss, transitions = zip(*comm.allgather(self.survey), strict=True)
        self.survey = Survey(max(depth), max(drift), max(gain), max(loss), sum(transitions))
        own = part.mdp.rows
        rows, entries = comm.allreduce(len(own.actions)), comm.allreduce(len(own.successors))
        self.size = Size(
            part.total, rows, sum(transitions), sum(transitions) / max(entries, 1), whole=False
        )

    @contextmanager
    def iterate(self, gamma: float) -> Iterator[Iterate]:
        with Engine.open(self.model, gamma, self.threads) as engine:
            engine.join(self.halo)
            yield FastIterate(engine, gamma, self.size, self.used)

    def judge(self, proof: Proof, gamma: float, asked: Accuracy) -> Verdict:
        verdicts = self.halo.comm.allgather(super().judge(proof, gamma, asked))
        excess, blanks, largest = zip(*verdicts, strict=True)
        return Verdict(max(excess), sum(blanks), max(largest))
