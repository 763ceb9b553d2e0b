"""Facts about all the rows at once, read off their offsets."""

from operator import ne, sub

from .rows import Rows


def have_actions(rows: Rows) -> list[bool]:
    return list(map(ne, rows.first_row, rows.first_row[1:]))


def count_transitions(rows: Rows) -> int:
    lengths = list(map(sub, rows.first_entry[1:], rows.first_entry))
    return sum(map(lengths.__getitem__, rows.distribution))
