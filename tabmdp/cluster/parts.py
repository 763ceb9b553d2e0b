"""One rank's share of a model: its own states, and the others' that they can lead to."""

import hashlib
import re
import struct
import zipfile
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ..backends import choose
from ..extras import require
from ..files import FilePath, blaming
from ..formats import archive, load
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_count
from ..pure.storage.names import UNNAMED, Names
from ..pure.storage.rows import TYPE_CODES
from ..pure.storage.slicing import rows_of_states
from ..worlds import catmouse

np = require("numpy", "solving on MPI")

Description = tuple[tuple[int, ...] | None, Names]  # the whole model's shape and names


class Part(NamedTuple):
    mdp: MDP  # the others' states are terminals in it, and all keep their order
    numbers: Any  # [state] its number in the whole model
    own: range  # within `mdp`
    total: int  # states in the whole model
    describe: Callable[[], Description]  # only the first rank asks
    digest: Hashable = None  # of the whole model's contents, to tell whether the ranks have one


def share(total: int, rank: int, ranks: int) -> range:
    return range(total * rank // ranks, total * (rank + 1) // ranks)


def load_part(source: MDP | FilePath, side: int | None, rank: int, ranks: int) -> Part:
    if source == "catmouse":
        return _of_cat_and_mouse(4 if side is None else check_count("side", side, 1), rank, ranks)
    if side is not None:
        raise ModelError("side is for catmouse alone")
    if not isinstance(source, MDP) and Path(source).suffix.lower() == ".npz":
        with blaming(source):
            return _of_archive(Path(source), rank, ranks)
    whole = source if isinstance(source, MDP) else load(source)  # text can only be read whole
    arrays = {name: np.asarray(getattr(whole.rows, name)) for name in TYPE_CODES}
    part = _cut(arrays, whole.num_actions, share(whole.num_states, rank, ranks))
    description = whole.shape, whole.names
    mdp = replace(part.mdp, rho=whole.rho, gamma=whole.gamma)
    digest = tuple(hashlib.sha256(values).digest() for values in arrays.values())
    return part._replace(mdp=mdp, describe=lambda: description, digest=digest)


def _of_cat_and_mouse(side: int, rank: int, ranks: int) -> Part:
    """A slab of the board, one row of the mouse wider on each side than the share."""
    states, layer = share(side**4, rank, ranks), side**3
    rows = range(max(states.start // layer - 1, 0), min(-(-states.stop // layer) + 1, side))
    first, count = rows.start * layer, len(rows) * layer
    own = range(states.start - first, states.stop - first)
    mdp = catmouse.slab(side, rows, terminal=chain(range(own.start), range(own.stop, count)))
    numbers = np.arange(first, first + count)
    return Part(mdp, numbers, own, side**4, lambda: ((side,) * 4, catmouse.names(side)), side)


def _of_archive(path: Path, rank: int, ranks: int) -> Part:
    with archive.opened(path) as (file, header):
        arrays = {name: _mapped(path, file, name) for name in TYPE_CODES}
        for member in file.infolist()[rank::ranks]:  # reading to the end tests its checksum
            with file.open(member) as stream:
                while stream.read(1 << 20):
                    pass
        total = len(arrays["rewards"])
        actions = check_count("num_actions", header["num_actions"])
        part = _cut(arrays, actions, share(total, rank, ranks))
        codes = archive.read_array(file, "state_codes") if rank == 0 else None
        description = archive.describe(header, codes, total) if rank == 0 else (None, UNNAMED)
        digest = tuple(
            (member.filename, member.file_size, member.CRC) for member in file.infolist()
        )
        mdp = archive.with_settings(part.mdp, header)
        return part._replace(mdp=mdp, describe=lambda: description, digest=digest)


def _mapped(path: Path, file: zipfile.ZipFile, name: str) -> Any:
    """An array of the archive, of which only the pages that are used get read."""
    member, offset, kind, count = archive.locate(file, name)
    if member.compress_type != zipfile.ZIP_STORED:
        raise ModelError("a rank cannot read its part of a compressed file; use `tabmdp convert`")
    with path.open("rb") as raw:
        raw.seek(member.header_offset)
        begin = member.header_offset + 30 + sum(struct.unpack("<26xHH", raw.read(30)))
    return np.memmap(path, kind, "r", begin + offset, count) if count else np.empty(0, kind)


def _cut(arrays: Mapping[str, Any], num_actions: int, states: range) -> Part:
    """The rows of these states, renumbered and checked."""
    rows, numbers = rows_of_states(arrays, num_actions, states)
    try:
        mdp = choose().restore_mdp(rows, len(numbers) - 1, UNNAMED)
    except ModelError as fault:
        words = re.sub(r"(?<=state )\d+", lambda found: str(numbers[int(found[0])]), str(fault))
        raise ModelError(words) from None
    first = int(np.searchsorted(numbers, states.start))
    own = range(first, first + len(states))
    return Part(mdp, numbers, own, len(arrays["rewards"]), lambda: (None, UNNAMED))
