"""What passes between the ranks in a solve: the values that rows refer to, and a few totals."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..pure import ModelError
from .parts import Part, np, share

T = TypeVar("T")


def agree(comm: Any, step: Callable[[], T]) -> T:
    """Take a step on every rank. If it fails on any, all raise the first rank's failure."""
    failure: Exception | None = None
    try:
        result = step()
    except (ModelError, ImportError) as fault:
        failure = fault
    except Exception as fault:
        failure = ModelError(f"rank {comm.rank} failed with {fault!r}")
    for first in filter(None, comm.allgather(failure)):
        raise first from failure
    return result


class Halo:
    """The `Peers` of an engine."""

    def __init__(self, comm: Any, part: Part) -> None:
        self.comm, self.own = comm, part.own
        referred = np.zeros(part.mdp.num_states, bool)
        referred[np.asarray(part.mdp.rows.successors)] = True
        referred[part.own.start : part.own.stop] = False
        self.wanted = np.flatnonzero(referred)  # ascending, and so grouped by their owners

        numbers = part.numbers[self.wanted]
        firsts = [share(part.total, rank, comm.size).start for rank in range(comm.size)]
        requests = np.split(numbers, np.searchsorted(numbers, firsts[1:]))
        asked = comm.alltoall(requests)
        self.offered = np.concatenate(asked) - firsts[comm.rank] + part.own.start
        self.counts_in, self.counts_out = list(map(len, requests)), list(map(len, asked))
        self.inbox = np.empty(len(self.wanted))

    def exchange(self, vector: Any) -> None:
        values = np.frombuffer(vector)
        self.comm.Alltoallv([values[self.offered], self.counts_out], [self.inbox, self.counts_in])
        values[self.wanted] = self.inbox

    def combine(self, totals: Any) -> None:
        """Every rank adds in the same order, so all get the same bits and decide alike."""
        mine = np.frombuffer(totals).reshape(2, -1)
        everyones = np.empty((self.comm.size, *mine.shape))
        self.comm.Allgather(mine, everyones)
        mine[:] = everyones[:, 0].sum(0), everyones[:, 1].max(0)
