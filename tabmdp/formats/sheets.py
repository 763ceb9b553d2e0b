"""Delimited text as spreadsheets save it: finding the header, and reading and writing cells."""

import csv
import io
import math
import re
from array import array
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, count, product, starmap
from operator import not_
from typing import NamedTuple, cast
from unicodedata import normalize

from ..extras import accelerated
from ..files import at_lines
from ..pure import ModelError
from ..pure.storage.numerals import GROUPED, ambiguous, parse_number
from .labels import MISSING

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 50
FORMULA = re.compile(r"'*[=+\-@]")  # a spreadsheet runs such a cell, unless ' comes first


class NoHeaderError(ModelError):
    """Nothing in the text is like the table's header."""


class Column(NamedTuple):
    """Most cells repeat, so each different text is kept, and later interpreted, once."""

    codes: Sequence[int]  # [row] a position in `texts`
    texts: list[str]

    def cell(self, row: int) -> str:
        return self.texts[self.codes[row]].strip()

    def rows_where(self, chosen: Sequence[object]) -> list[int]:
        """The rows of the texts that are chosen."""
        return list(compress(count(), map(chosen.__getitem__, self.codes))) if any(chosen) else []

    def is_text(self) -> bool:
        """Whether a ' marks some cell as text, which is then no number."""
        return "'" in "".join(self.texts) and self.labels() != list(map(str.strip, self.texts))

    def labels(self) -> list[str]:
        """The texts, as they were before `quoted`."""
        labels = list(map(str.strip, self.texts))
        if "'" not in "".join(labels):
            return labels
        return [text[1:] if text[:1] == "'" and FORMULA.match(text) else text for text in labels]


class Header(NamedTuple):
    lines: range  # a quoted heading may hold a line break
    delimiter: str
    cells: list[str]
    places: dict[str, int]  # of the columns that were asked for


class Sheet(NamedTuple):
    header: int  # its line
    lines: Sequence[int]  # [row]
    columns: dict[str, Column]
    others: list[tuple[str, Column]]  # the remaining ones that have a heading
    delimiter: str

    def fault(self, name: str, code: int, message: object) -> ModelError:
        """The message, after the first line on which the column holds that text."""
        return at_lines([self.lines[list(self.columns[name].codes).index(code)]], message)

    def numbers(self, *names: str) -> list[Sequence[float]]:
        """For each of these columns the values of its texts. A missing one is NaN."""
        written = "\n".join(chain.from_iterable(self.columns[name].texts for name in names))
        comma = "," in written
        if comma or self.delimiter == ";":
            self._check_marks(names, written)
        return [self._numbers(name, comma) for name in names]

    def _numbers(self, name: str, comma: bool) -> Sequence[float]:
        texts = self.columns[name].texts
        if (quickly := _plain_numbers(texts)) is not None:
            return quickly
        values = array("d")
        try:
            values.extend(
                math.nan if t.strip() in MISSING else parse_number(t, comma) for t in texts
            )
        except ModelError as fault:
            raise self.fault(name, len(values), f"the {name} {fault}") from None
        return values

    def _check_marks(self, names: Sequence[str], written: str) -> None:
        """Refuse 1,500 or 1.500 unless the sheet shows that its mark is the decimal one."""
        marks = {mark for mark in ".," if mark in written}
        usual = {"," if self.delimiter == ";" else "."}
        if marks <= usual:
            return
        decimal = {mark for mark in marks if _is_decimal(mark, written)} or usual
        for mark in marks - decimal if len(decimal) == 1 else marks:
            for name in names:
                for code, text in enumerate(map(str.strip, self.columns[name].texts)):
                    if mark in text and GROUPED.fullmatch(text):
                        raise self.fault(name, code, f"the {name} {ambiguous(text)}")


def _plain_numbers(texts: list[str]) -> Sequence[float] | None:
    """The values, read in C, if each text is empty or one decimal number."""
    if not (fast := accelerated("reading")):
        return None
    words = list(map(str.strip, texts))
    blanks = list(compress(count(), map(not_, words))) if "" in words else []
    for blank in blanks:
        words[blank] = "0"
    values = fast.scan_numbers(" ".join(words).replace(",", "."))
    if values is None or len(values) != len(words):
        return None
    for blank in blanks:
        values[blank] = math.nan
    return cast(Sequence[float], values)


def _is_decimal(mark: str, written: str) -> bool:
    """Whether some line holds the mark where it cannot be separating thousands."""
    marked = re.finditer(f"(?m)^.*[{mark}].*", written)
    return not all(GROUPED.fullmatch(found[0].strip()) for found in marked)


def read_sheet(text: str, headings: Mapping[str, str], required: Sequence[str]) -> Sheet:
    """The columns whose headings match those patterns, once reduced to small letters and digits."""
    if "\0" in text:
        raise ModelError("this is not UTF-8 text; save it as CSV in UTF-8")
    text = normalize("NFC", text)  # an accent is one name, however it was typed
    top = text[:100_000].split("\n")[:MAX_TITLE_LINES]
    header = _find_header(top, headings, required)
    body = text[sum(len(part) + 1 for part in top[: header.lines[-1]]) :]
    _, delimiter, cells, places = _with_row_names(header, body)
    others = [
        place for place, cell in enumerate(cells) if cell.strip() and place not in places.values()
    ]
    arguments = (body, delimiter, len(cells), [*places.values(), *others], header.lines.stop)
    fast = accelerated("reading")
    needed = 1 + max(places[name] for name in required)
    lines, split = (fast and fast.split_sheet(*arguments)) or _split(*arguments, needed)
    if not lines:
        raise ModelError("there are no rows below the header")
    columns = starmap(Column, split)
    named = {name: next(columns) for name in places}
    rest = [(cells[place], next(columns)) for place in others]
    return Sheet(header.lines.start, lines, named, rest, delimiter)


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


def _with_row_names(header: Header, body: str) -> Header:
    """R's write.table begins each row with its number in quotes, which the header leaves out."""
    row = body[:10_000].partition("\n")[0]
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


def _split(
    text: str, delimiter: str, width: int, wanted: Sequence[int], first_line: int, needed: int
) -> tuple[Sequence[int], list[tuple[Sequence[int], list[str]]]]:
    """As `accel.reading.split_sheet`, for any sheet. A row may stop after `needed` cells."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines, columns = array("i"), [(place, array("i"), dict[str, int]()) for place in wanted]
    line = first_line
    try:
        for cells in reader:
            if "".join(cells).strip():
                if len(cells) != width:
                    if len(cells) < needed or "".join(cells[width:]).strip():
                        raise at_lines([line], _wrong_width(len(cells), width, delimiter))
                    cells += [""] * width
                lines.append(line)
                for place, codes, known in columns:
                    codes.append(known.setdefault(cells[place], len(known)))
            line = first_line + reader.line_num
    except csv.Error as fault:
        raise at_lines([line], f"{fault}; is a quote left open?") from None
    return lines, [(codes, list(known)) for _, codes, known in columns]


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
    for label in labels:
        if FORMULA.match(label) and not re.fullmatch(r"-[0-9]+(\.[0-9]+)?", label):
            label = "'" + label
        yield '"' + label.replace('"', '""') + '"' if re.search('[,;\t"\r\n]', label) else label
