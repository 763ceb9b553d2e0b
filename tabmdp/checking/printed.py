"""The table that an agent's main prints, among whatever else it prints."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from .arithmetic import is_close

WORD = re.compile(r"(?<![\w.])(?:[-+]?(?:\d+(?:\.\d+)?(?:e[-+]?\d{1,3})?|nan|inf)|X)(?!\w)", re.I)
MOST_LINES = 5000

Cell = tuple[float, ...]  # the values that are right; any, if there are none


class Figure(NamedTuple):
    """A number as it was written."""

    value: float  # NaN for a wall's X
    rounding: float  # how far the digits that were left out can be from it

    @classmethod
    def of(cls, word: str) -> "Figure":
        if word in "xX":
            return cls(math.nan, 0.0)
        digits, _, exponent = word.lower().partition("e")
        places = len(digits.partition(".")[2])
        # Trailing zeros may have been dropped, and whole numbers must not pass for rounded ones.
        places = (places if exponent and places else max(places, 2)) - int(exponent or 0)
        return cls(float(word), float(f"0.5e{-places}"))

    def fits(self, cell: Cell, tolerance: float) -> bool:
        return not cell or any(is_close(self.value, v, tolerance + self.rounding) for v in cell)


class Printed:
    def __init__(self, text: str) -> None:
        lines = text.splitlines()
        lines = lines[:MOST_LINES] + lines[MOST_LINES:][-MOST_LINES:]
        found = [(line, words) for line in lines if (words := WORD.findall(line))]
        readings = (
            # The lab's lines hold numbers and nothing else. Others label them.
            [word for line, words in found if not WORD.sub("", line).strip() for word in words],
            [words[-1] for _, words in found],
            [word for _, words in found for word in words if not word.isdigit()],
        )
        distinct = dict.fromkeys(map(tuple, readings))
        self.readings = [[Figure.of(word) for word in reading] for reading in distinct]

    def shows(self, cells: Sequence[Cell], tolerance: float) -> bool:
        """Whether the cells stand in a row anywhere."""
        judged = [(place, cell) for place, cell in enumerate(cells) if cell]
        return any(
            all(reading[offset + place].fits(cell, tolerance) for place, cell in judged)
            for reading in self.readings
            for offset in range(len(reading) - len(cells) + 1)
        )

    def table(self, size: int) -> list[Figure] | None:
        """The likeliest place of a table that is wrong."""
        return next((reading[:size] for reading in self.readings if len(reading) >= size), None)
