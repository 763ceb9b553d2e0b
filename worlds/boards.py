"""What the worlds on a board share: their builder, and a check that the machine can hold them."""

import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..pure.errors import ModelError
from ..pure.model import MDP
from ..pure.storage import building
from ..pure.storage.sources import Lattice

BYTES_PER_STATE = 300  # to build a board and solve it
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def build_mdp(board: Lattice, **settings: Any) -> MDP:
    """In C if there is any. The twins build the same model, so nobody has to choose."""
    try:
        from ..accel.packing import build_mdp as build
    except ImportError:
        return building.build_mdp(board, **settings)
    return build(board, **settings)


def check_board(states: int) -> int:
    needed, room = building.check_size(states) * BYTES_PER_STATE, memory()
    if needed > room:
        raise ModelError(
            f"a board of {states:,} states needs about {needed / 1e9:.1f} GB, and this machine "
            f"has {room / 1e9:.1f} GB; take a smaller board, or more machines with MPI"
        )
    return states


def memory() -> float:
    """The machine's bytes, or the container's if it has fewer. Unknown is unlimited."""
    limits = [math.inf]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    with suppress(ValueError, OSError):  # it holds "max" where there is no limit
        limits.append(int(CONTAINER_LIMIT.read_bytes()))
    return min(limits)
