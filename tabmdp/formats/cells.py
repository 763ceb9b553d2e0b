"""A sheet's columns, without a string for every cell. Spaces around a cell do not count."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import TypeVar

T = TypeVar("T")

FORMULA = re.compile(r"'*[=+\-@]")  # a spreadsheet runs such a cell, unless ' comes first


class Column:
    """Any cells, as a piece of text for each chunk of rows, with NUL between them."""

    def __init__(self) -> None:
        self.chunks, self.firsts = list[str](), [0]  # [chunk] its text, and its first row

    def add(self, cells: Sequence[str]) -> None:
        self.chunks.append("\0".join(cells))
        self.firsts.append(self.firsts[-1] + len(cells))

    def __getitem__(self, row: int) -> str:
        chunk = bisect_right(self.firsts, row) - 1
        return split(self.chunks[chunk])[row - self.firsts[chunk]].strip()

    def __iter__(self) -> Iterator[str]:
        return map(str.strip, chain.from_iterable(map(split, self.chunks)))

    def filled(self) -> Iterator[tuple[int, str]]:
        """The cells that are not empty, each after its row."""
        for first, chunk in zip(self.firsts, self.chunks, strict=False):
            if chunk.strip("\0"):
                cells = enumerate(map(str.strip, split(chunk)), first)
                yield from ((row, cell) for row, cell in cells if cell)


class Labels:
    """Cells that repeat, as the different spellings and a code for each row."""

    def __init__(self) -> None:
        self.code, self.codes = defaultdict[str, int](count().__next__), list[int]()

    def add(self, cells: Sequence[str]) -> None:
        self.codes += map(self.code.__getitem__, cells)

    def __getitem__(self, row: int) -> str:
        return self.cells[self.codes[row]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.spread(self.cells))

    @cached_property
    def cells(self) -> list[str]:
        """By code, and so in the order of their first rows."""
        return list(map(str.strip, self.code))

    @cached_property
    def labels(self) -> list[str]:
        return list(map(unescaped, self.cells)) if "'" in "".join(self.cells) else self.cells

    def spread(self, values: Sequence[T]) -> list[T]:
        """From a value for each code, to one for each row."""
        return [values[code] for code in self.codes]


@lru_cache(4)
def split(chunk: str) -> list[str]:
    return chunk.split("\0")


def unescaped(cell: str) -> str:
    """The label, without the ' that keeps it from being a formula."""
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell
