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

from ..extras import require
from ..files import FilePath, blaming
from ..formats import archive, load
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_count
from ..pure.storage.names import Names
from ..pure.storage.rows import TYPE_CODES, Rows
from ..worlds import catmouse

np = require("numpy", "solving on MPI")

Looks = tuple[tuple[int, ...] | None, Names]  # the whole model's shape and names


class Part(NamedTuple):
    mdp: MDP  # the others' states are terminals in it, and all keep their order
    numbers: Any  # [state] its number in the whole model
    own: range  # within `mdp`
    total: int  # states in the whole model
    looks: Callable[[], Looks]  # only the first rank asks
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
    looks = whole.shape, whole.names
    mdp = replace(part.mdp, rho=whole.rho, gamma=whole.gamma)
    digest = tuple(hashlib.sha256(values).digest() for values in arrays.values())
    return part._replace(mdp=mdp, looks=lambda: looks, digest=digest)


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
        looks = archive.describe(header, codes, total) if rank == 0 else (None, Names())
        digest = tuple(
            (member.filename, member.file_size, member.CRC) for member in file.infolist()
        )
        mdp = archive.with_settings(part.mdp, header)
        return part._replace(mdp=mdp, looks=lambda: looks, digest=digest)


def _mapped(path: Path, file: zipfile.ZipFile, name: str) -> Any:
    """An array of the archive, of which only the pages that are used get read."""
    member, offset, kind = archive.locate(file, name)
    if member.compress_type != zipfile.ZIP_STORED:
        raise ModelError("a rank cannot read its part of a compressed file; use `tabmdp convert`")
    with path.open("rb") as raw:
        raw.seek(member.header_offset)
        begin = member.header_offset + 30 + sum(struct.unpack("<26xHH", raw.read(30)))
    count = (member.file_size - offset) // kind.itemsize
    return np.memmap(path, kind, "r", begin + offset, count) if count else np.empty(0, kind)


def _cut(arrays: Mapping[str, Any], num_actions: int, states: range) -> Part:
    """The rows of these states, renumbered and checked."""
    total, offsets = len(arrays["rewards"]), arrays["first_row"][states.start : states.stop + 1]
    rows = slice(offsets[0], offsets[-1])
    used, distribution = np.unique(arrays["distribution"][rows], return_inverse=True)
    begins = arrays["first_entry"][used]
    lengths = arrays["first_entry"][used + 1] - begins
    if (
        offsets[0] < 0
        or (used < 0).any()
        or (begins < 0).any()
        or lengths.sum() > len(arrays["successors"])
    ):
        raise ModelError("the arrays do not fit each other")
    first_entry = np.append(0, np.cumsum(lengths))
    entries = np.arange(first_entry[-1]) + np.repeat(begins - first_entry[:-1], lengths)
    successors = arrays["successors"][entries]
    if ((successors < 0) | (successors >= total)).any():
        raise ModelError(f"a transition leads outside the states 0 to {total - 1}")

    outside = successors[(successors < states.start) | (successors >= states.stop)]
    numbers = np.union1d(outside, np.arange(states.start, states.stop))
    before = int(np.searchsorted(numbers, states.start))
    own, padding = (
        range(before, before + len(states)),
        (before, len(numbers) - before - len(states)),
    )
    # The others' states become terminals. A wall stays one, so that leading into it is refused.
    acts = arrays["first_row"][numbers + 1] > arrays["first_row"][numbers]
    acts[own.start : own.stop] = False
    cut = {
        "rewards": arrays["rewards"][numbers],
        "terminal": arrays["terminal"][numbers] | acts,
        "first_row": np.pad(offsets - offsets[0], padding, "edge"),
        "actions": arrays["actions"][rows],
        "action_rewards": arrays["action_rewards"][rows],
        "distribution": distribution,
        "first_entry": first_entry,
        "successors": np.searchsorted(numbers, successors),
        "probabilities": arrays["probabilities"][entries],
        "transition_rewards": arrays["transition_rewards"][
            entries if len(arrays["transition_rewards"]) else []
        ],
    }
    cut = {name: np.asarray(cut.pop(name), code).tobytes() for name, code in TYPE_CODES.items()}
    cut["terminal"] += b"\1"  # one more state, so that even an empty share has a start
    cut["rewards"] += bytes(8)
    cut["first_row"] += cut["first_row"][-4:]
    try:
        mdp = archive.checked(Rows.of(num_actions, **cut), start=len(numbers))
    except ModelError as fault:
        words = re.sub(r"(?<=state )\d+", lambda found: str(numbers[int(found[0])]), str(fault))
        raise ModelError(words) from None
    return Part(mdp, np.append(numbers, total), own, total, lambda: (None, Names()))
