"""Transitions in any order become a table. The twin of csrc/grouping.c."""

from collections import defaultdict
from collections.abc import Sequence

from ..pure.storage.sources import Outcome, Table

Field = tuple[Sequence[int], Sequence[float]]  # a code for each transition, a value for each code


def group(fields: Sequence[Field], num_states: int) -> tuple[Table, tuple[int, int] | None]:
    """The table, and the positions of the first two transitions that are equal in everything.

    The fields are state, action, successor, probability and reward. A negative action is left out.
    """
    states: list[dict[int, list[Outcome]]] = [defaultdict(list) for _ in range(num_states)]
    seen, repeated = dict[tuple[float, ...], int](), None
    columns = (map(list(values).__getitem__, codes) for codes, values in fields)
    for position, transition in enumerate(zip(*columns, strict=True)):
        state, action, successor, probability, reward = transition
        if action >= 0:
            states[int(state)][int(action)].append((probability, int(successor), reward))
            if seen.setdefault(transition, position) != position and not repeated:
                repeated = seen[transition], position
    return Table.of(states), repeated
