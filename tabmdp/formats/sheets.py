"""Delimited text as spreadsheets save it: finding the header, and reading and writing cells."""

import csv
import io
import math
import re
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain, count, islice, product
from types import SimpleNamespace
from typing import NamedTuple, TypeVar
from unicodedata import normalize

from ..files import at_lines
from ..pure import ModelError
from ..pure.storage.numerals import GROUPED, ambiguous, parse_number
from .labels import MISSING

T = TypeVar("T")

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 50
CHUNK = 512  # rows whose cells are separate strings at one time
FORMULA = re.compile(r"'*[=+\-@]")  # a spreadsheet runs such a cell, unless ' comes first


class NoHeaderError(ModelError):
    """Nothing in the text is like the table's header."""


class Header(NamedTuple):
    lines: range  # a quoted heading may hold a line break
    delimiter: str
    cells: list[str]
    places: dict[str, int]  # of the columns that were asked for


class Column:
    """Cells without the spaces around them. They are kept in chunks, as text with NUL between."""

    def __init__(self, chunks: Sequence[str]) -> None:
        self.chunks = chunks

    def __getitem__(self, row: int) -> str:
        return _cells(self.chunks[row // CHUNK])[row % CHUNK].strip()

    def __iter__(self) -> Iterator[str]:
        return map(str.strip, chain.from_iterable(map(_cells, self.chunks)))

    def holds(self, mark: str) -> bool:
        return any(mark in chunk for chunk in self.chunks)

    @cached_property
    def _coded(self) -> tuple[list[str], list[int]]:
        code = defaultdict[str, int](count().__next__)
        codes = list(map(code.__getitem__, chain.from_iterable(map(_cells, self.chunks))))
        return list(map(str.strip, code)), codes

    @property
    def labels(self) -> list[str]:
        """A label for each spelling in the column, in the order of their first rows."""
        return [unescaped(cell) for cell in self._coded[0]] if self.holds("'") else self._coded[0]

    @property
    def has_escapes(self) -> bool:
        return self.labels != self._coded[0]

    def first_row(self, position: int) -> int:
        """Of the label at that position in `labels`."""
        return self._coded[1].index(position)

    def spread(self, values: Sequence[T]) -> list[T]:
        """From a value for each of the `labels`, to one for each row."""
        return [values[code] for code in self._coded[1]]


@lru_cache(4)
def _cells(chunk: str) -> list[str]:
    return chunk.split("\0")


class Sheet(NamedTuple):
    header: int  # its line
    lines: Sequence[int]  # [row]
    columns: dict[str, Column]
    others: list[tuple[str, Column]]  # the remaining ones that have a heading
    delimiter: str

    def fault(self, row: int, message: object) -> ModelError:
        return at_lines([self.lines[row]], message)

    def numbers(self, *names: str) -> list[Sequence[float]]:
        """The values in each of these columns. A missing one is NaN."""
        self._check_marks(names)
        return [self._numbers(name) for name in names]

    def _numbers(self, name: str) -> Sequence[float]:
        values = array("d")
        for chunk in self.columns[name].chunks:
            try:
                values.fromlist(list(map(float, _cells(chunk.replace(",", ".")))))
            except ValueError:
                try:
                    values.extend(map(_typed_number, _cells(chunk)))  # as far as any culprit
                except ModelError as fault:
                    raise self.fault(len(values), f"the {name} {fault}") from None
        return values

    def _check_marks(self, names: Sequence[str]) -> None:
        """Refuse 1,500 or 1.500 unless the sheet shows that its mark is the decimal one."""
        columns = [self.columns[name] for name in names]
        marks = {mark for column in columns for mark in ".," if column.holds(mark)}
        usual = {"," if self.delimiter == ";" else "."}
        if marks <= usual:
            return
        decimal = {mark for mark in marks if _is_decimal(mark, chain(*columns))} or usual
        for mark, name in product(marks - decimal if len(decimal) == 1 else marks, names):
            for row, cell in enumerate(self.columns[name]):
                if mark in cell and GROUPED.fullmatch(cell):
                    raise self.fault(row, f"the {name} {ambiguous(cell)}")


@lru_cache
def _typed_number(cell: str) -> float:
    return math.nan if cell.strip() in MISSING else parse_number(cell, decimal_comma=True)


def _is_decimal(mark: str, cells: Iterable[str]) -> bool:
    """Whether some cell holds the mark where it cannot be separating thousands."""
    return any(mark in cell and not GROUPED.fullmatch(cell) for cell in cells)


def read_sheet(text: str, headings: Mapping[str, str], required: Sequence[str]) -> Sheet:
    """The columns whose headings match those patterns, once reduced to small letters and digits."""
    if "\0" in text:
        raise ModelError("this is not UTF-8 text; save it as CSV in UTF-8")
    text = normalize("NFC", text)  # an accent is one name, however it was typed
    top = text[:100_000].split("\n")[:MAX_TITLE_LINES]
    header = _find_header(top, headings, required)
    begin = sum(len(part) + 1 for part in top[: header.lines[-1]])
    header = _with_row_names(header, text[begin : begin + 10_000].partition("\n")[0])
    lines, columns = _read_rows(text, header, 1 + max(header.places[name] for name in required))
    if not lines:
        raise ModelError("there are no rows below the header")
    named = {name: columns[place] for name, place in header.places.items()}
    others = [
        (heading, column)
        for heading, column in zip(header.cells, columns, strict=True)
        if heading.strip() and column not in named.values()
    ]
    return Sheet(header.lines.start, lines, named, others, header.delimiter)


def _find_header(
    lines: Sequence[str], headings: Mapping[str, str], required: Sequence[str]
) -> Header:
    fault: ModelError = NoHeaderError(f"there is no header; add the line {','.join(required)}")
    nearest = 1
    for number, delimiter in product(range(1, len(lines) + 1), DELIMITERS):
        onward = (line[:10_000] + "\n" for line in lines[number - 1 :])
        reader = csv.reader(onward, delimiter=delimiter, skipinitialspace=True)
        cells = next(reader)
        found = [
            (name, place)
            for place, reduced in enumerate(map(_reduced, cells))
            for name, pattern in headings.items()
            if re.fullmatch(pattern, reduced)
        ]
        places = dict(found)
        missing = [name for name in required if name not in places]
        if not missing and len(found) > len(places):
            twice = next(name for name, place in found if places[name] != place)
            raise at_lines([number], f"two columns could be the {twice}; rename one")
        if not missing:
            return Header(range(number, number + reader.line_num), delimiter, cells, places)
        if len(places) > nearest:
            message = f"no column is headed {missing[0]!r}; they must be {', '.join(required)}"
            nearest, fault = len(places), at_lines([number], message)
    raise fault


def _with_row_names(header: Header, row: str) -> Header:
    """R's write.table begins each row with its number in quotes, which the header leaves out."""
    cells = next(csv.reader([row], delimiter=header.delimiter))
    if (
        re.match(r'"\d+"', row)
        and len(cells) == len(header.cells) + 1
        and not row.endswith(('""', header.delimiter))
    ):
        places = {name: place + 1 for name, place in header.places.items()}
        return header._replace(cells=["", *header.cells], places=places)
    return header


def _reduced(heading: str) -> str:
    """'Next State' and 'next_state' are both nextstate, s' is sprime, and units are dropped."""
    heading = re.sub(r"(?s)\(.*\)|(?<=.)\[.*\]", "", heading.strip().lower()[:200])
    return re.sub(r"[\W_]", "", re.sub(r"(?<=\w)['′’]$", "prime", heading).removeprefix("'"))


def _read_rows(text: str, header: Header, needed: int) -> tuple[Sequence[int], list[Column]]:
    """Each row's line, and the columns. A row may stop after `needed` cells."""
    file = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")  # a quarter of a StringIO's size
    body = islice(file, header.lines[-1], None)
    reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True)
    lines, cells, chunks, width = array("i"), list[str](), list[str](), len(header.cells)
    line = first_line = header.lines.stop

    def store() -> None:
        chunks.extend("\0".join(cells[place::width]) for place in range(width))
        cells.clear()

    try:
        for row in reader:
            if row and (row[0].strip() or "".join(row).strip()):
                if len(row) != width:
                    if len(row) < needed or "".join(row[width:]).strip():
                        raise at_lines([line], _wrong_width(len(row), width, header.delimiter))
                    row = (row + [""] * width)[:width]
                if len(cells) == CHUNK * width:
                    store()
                lines.append(line)
                cells += row
            line = first_line + reader.line_num
    except csv.Error as fault:
        raise at_lines([line], f"{fault}; is a quote left open?") from None
    store()
    return lines, [Column(chunks[place::width]) for place in range(width)]


def _wrong_width(cells: int, width: int, delimiter: str) -> str:
    cure = f"put quotes around a cell that holds {delimiter!r}"
    advice = cure if cells > width else "is the file cut short, or a quote left open?"
    return f"the header has {width} cells, but this row has {cells}; {advice}"


def labels_of(names: Sequence[Hashable] | None, size: int, kind: str) -> list[str]:
    """The text that stands for each state or action in a file."""
    labels = [normalize("NFC", str(name).strip()) for name in names or range(size)]
    if names and len(set(labels) - {""}) < size:
        seen = {""}
        clash = next(label for label in labels if label in seen or seen.add(label))  # type: ignore[func-returns-value]
        raise ModelError(f"as text, the {kind} name {clash!r} is empty or not unique; rename it")
    return labels


def quoted(labels: Iterable[str]) -> Iterator[str]:
    """The labels as CSV cells that a spreadsheet keeps as text."""
    # The writer also quotes its terminator's characters, at which some spreadsheets split a line.
    breaks = ";\t\r\n"
    writer = csv.writer(SimpleNamespace(write=str), lineterminator=breaks)
    for label in labels:
        if FORMULA.match(label) and not re.fullmatch(r"-[0-9]+(\.[0-9]+)?", label):
            label = "'" + label
        yield writer.writerow([label]).removesuffix(breaks)


def unescaped(cell: str) -> str:
    """The label, without the ' that `quoted` puts before a formula."""
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell
