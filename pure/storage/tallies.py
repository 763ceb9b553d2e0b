"""What ADP has counted, as rows: one for each state seen."""

from array import array
from collections.abc import Sequence
from itertools import accumulate, compress
from operator import eq

from ..guards.counting import Tally
from .sources import Table


def table_of(
    tally: Tally, seen: Sequence[int], policy: Sequence[int], successors: Sequence[int]
) -> Table:
    """`seen` marks the states that get a row, and `successors` numbers the tally's like them."""
    first_row, actions = array("i", accumulate(seen, initial=0)), array("i", compress(policy, seen))
    begins, ends = tally.first_entry[:-1], tally.first_entry[1:]
    return Table(first_row, actions, begins, ends, successors, tally.frequencies, (), tally.paid)


def never_left(tally: Tally, numbers: Sequence[int]) -> list[int]:
    """By their `numbers`. Like a terminal, each is worth just its reward."""
    return list(compress(numbers, map(eq, tally.first_entry, tally.first_entry[1:])))
