"""The fast paths of the file readers. None means that Python has to take a closer look."""

from collections.abc import Sequence
from typing import Any

from ..pure.errors import ModelError
from ..pure.storage.rows import Rows
from ..pure.storage.sources import Table
from .binding import C_TYPES, pointer, storage_of
from .native import ffi, lib, run
from .packing import typed

_uncleared = ffi.new_allocator(should_clear_after_alloc=False)  # untouched room costs nothing


def scan_numbers(text: str) -> Sequence[float] | None:
    """The plain decimal numbers between whitespace."""
    data = text.encode()
    numbers = _uncleared("double[]", len(data) // 2 + 1)
    count = run(lib.tm_scan_numbers, data, len(data), numbers)
    return None if count < 0 else _view(numbers, "d")[:count]


def split_sheet(
    text: str, delimiter: str, width: int, wanted: Sequence[int], first_line: int
) -> tuple[Sequence[int], list[tuple[Sequence[int], list[str]]]] | None:
    """Each row's line, and for each wanted column its codes and its different texts."""
    data = text.encode()
    most = data.count(b"\n") + 1
    if most + first_line >= 2**29:
        return None
    lines, columns = _uncleared("int32_t[]", most), ffi.new("tm_column[]", width)
    room = {c: (_uncleared("int32_t[]", most), _uncleared("char[]", len(data) + 1)) for c in wanted}
    for c, (codes, texts) in room.items():
        columns[c].codes, columns[c].texts = codes, texts
    arguments = (delimiter.encode(), width, most, first_line, columns, lines)
    rows = run(lib.tm_split_sheet, data, len(data), *arguments)
    if rows < 0:
        return None
    return _view(lines, "i")[:rows], [
        (
            _view(codes, "i")[:rows],
            str(ffi.buffer(texts, columns[c].used), "utf-8").split("\n")[:-1],
        )
        for c, (codes, texts) in room.items()
    ]


def group(
    fields: Sequence[tuple[Sequence[int], Sequence[float]]], num_states: int
) -> tuple[Table, tuple[int, int] | None]:
    """The twin of `tabmdp.formats.grouping.group`."""
    count = len(fields[0][0])
    if [len(codes) for codes, _ in fields] != [count] * 5:
        raise ModelError("the columns disagree in length")
    held = [
        (pointer(typed(codes, "i"), "i"), pointer(typed(values, "d"), "d"), len(values))
        for codes, values in fields
    ]
    codes = {"actions": "i", "successors": "i", "probabilities": "d", "rewards": "d", "bounds": "q"}
    room = {name: _uncleared(C_TYPES[code], count + 1) for name, code in codes.items()}
    room["first_row"], room["bounds"][0] = ffi.new("int32_t[]", num_states + 1), 0
    out = ffi.new("tm_grouped *", {"num_states": num_states} | room)
    run(lib.tm_group, ffi.new("tm_coded[]", held), count, out)

    actions, *entries, bounds = (_view(room[name], code) for name, code in codes.items())
    successors, probabilities, rewards = (each[: out.num_entries] for each in entries)
    rows = actions[: out.num_rows], bounds[: out.num_rows], bounds[1 : out.num_rows + 1]
    table = Table(_view(room["first_row"], "i"), *rows, successors, probabilities, (), rewards)
    return table, tuple(out.repeated) if out.repeated[0] >= 0 else None


def is_canonical(rows: Rows) -> bool:
    """Whether the arrays are just as packing leaves them, and so need no other check."""
    try:
        storage = storage_of(rows)
    except ModelError:
        return False
    return bool(run(lib.tm_is_canonical, storage.struct, rows.num_actions))


def _view(vector: Any, code: str) -> Any:
    """C's vector as a sequence, which keeps it alive."""
    return memoryview(ffi.buffer(vector)).cast(code)  # type: ignore[call-overload]
