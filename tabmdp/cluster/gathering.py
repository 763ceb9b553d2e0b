"""Putting the ranks' answers together."""

from typing import Any

from ..pure import MDP, ModelError
from ..pure.storage.slicing import rows_of_policy
from ..solving.solutions import Solution
from .parts import Part, np, share


class Outline(MDP):
    """A model that no rank holds whole: its rewards, terminals, names and chosen actions."""

    def _row(self, state: int, action: int) -> int:
        raise ModelError("the transitions stayed on the ranks; load the model to look at them")


def gather(comm: Any, part: Part, values: Any, code: str, everywhere: bool = False) -> Any:
    """The whole vector, on the first rank or `everywhere`, from each rank's local one."""
    mine = np.ascontiguousarray(values[part.own.start : part.own.stop], code)
    counts = [len(share(part.total, rank, comm.size)) for rank in range(comm.size)]
    whole = np.empty(part.total if everywhere or comm.rank == 0 else 0, code)
    if everywhere:
        comm.Allgatherv(mine, [whole, counts])
    else:
        comm.Gatherv(mine, [whole, counts] if comm.rank == 0 else None)
    return whole


def outline(comm: Any, part: Part, solution: Solution) -> MDP:
    """On the first rank; on the others it has no states."""
    local = part.mdp.rows
    rows = rows_of_policy(
        local.num_actions,
        gather(comm, part, local.rewards, "d"),
        gather(comm, part, local.terminal, "B"),
        gather(comm, part, memoryview(local.has_actions), "B"),
        gather(comm, part, solution.policy, "i"),
    )
    shape, names = part.describe() if comm.rank == 0 else (None, part.mdp.names)
    return Outline(rows, 0, names, part.mdp.rho, part.mdp.gamma, shape)
