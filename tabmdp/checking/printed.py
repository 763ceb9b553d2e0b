"""Numbers as programs print them: a table among other output, or a file of answers."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..pure import MDP, ModelError
from .arithmetic import is_close

WORD = re.compile(r"(?<![\w.])(?:[-+]?(?:\d+(?:\.\d+)?(?:e[-+]?\d{1,3})?|nan|inf)|X)(?!\w)", re.I)
MOST_LINES = 5000

# What Matlab, Octave, NumPy and JSON put around numbers.
DECORATION = re.compile(
    r"^\s*(\w+\s*=|(>>|octave:\d+>|\d+[x×]\d+ ).*)|[#%].*|\b(array|np\.\w+)\b|[][(){},;\"]"
)
DIMENSIONS = re.compile(r"# ndims: *\d+ *\n.*")
PAGE, COLUMNS = re.compile(r"\s*\w*\(:, *:[, \d]*\) *="), re.compile(r"\s*Columns? \d")
FACTOR = re.compile(r"(\d+(?:\.\d*)?(?:e[-+]?\d+)?) *\*|Common scale factor is ([\d.]+(?:e.\d+)?)")
NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?|inf|nan)", re.I | re.A)
BLANKS = ("x", "null", "none", "na")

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


def figures_for(mdp: MDP, text: str) -> list[Figure]:
    """A file of answers: numbers, or an X where there is nothing to say.

    Matlab and Octave show a common factor, a wide matrix in blocks of columns, and an array of more
    dimensions in pages. Pages are read down their columns, as A(:) lists them.
    """
    pages: list[list[list[Figure]]] = [[]]
    row, factor, is_paged = 0, 1.0, False
    text = DIMENSIONS.sub("\n", text.replace("−", "-"))
    for line_number, line in enumerate(text.splitlines(), 1):
        if PAGE.match(line):
            pages.append([])
            row, is_paged = 0, True
        elif COLUMNS.match(line):
            row = 0
        elif found := FACTOR.fullmatch(line.strip()):
            factor = float(found[1] or found[2])
        elif words := DECORATION.sub(" ", line).split():
            if odd := [w for w in words if w.lower() not in BLANKS and not NUMBER.fullmatch(w)]:
                raise ModelError(f"line {line_number}: {odd[0][:40]!r} is not a number or an X")
            figures = (Figure.of("X" if word.lower() in BLANKS else word) for word in words)
            pages[-1] += [[]] if row == len(pages[-1]) else []
            pages[-1][row] += [Figure(f.value * factor, f.rounding * factor) for f in figures]
            row += 1
    lines = (line for page in pages for line in (zip(*page, strict=False) if is_paged else page))
    if len(listed := [figure for line in lines for figure in line]) != mdp.num_states:
        commas = "; a comma separates numbers, so write 0.5, not 0,5" if "," in text else ""
        raise ModelError(f"it has {len(listed):,} numbers for {mdp.num_states:,} states{commas}")
    return listed
