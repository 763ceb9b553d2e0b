"""A number for each available pair of a state and an action, kept in the order of the rows."""

from collections.abc import Sequence
from typing import Any

from .rows import Rows


def of_state(rows: Rows, values: Sequence[float], state: int) -> dict[int, float]:
    own = values[rows.first_row[state] : rows.first_row[state + 1]]
    return dict(zip(rows.actions_of(state), own, strict=True))


def as_matrix(rows: Rows, values: Sequence[float], missing: float) -> Any:
    """A NumPy array [state, action]."""
    import numpy as np

    matrix = np.full((len(rows.rewards), rows.num_actions), missing)
    states = np.repeat(np.arange(len(matrix)), np.diff(rows.first_row))
    matrix[states, np.asarray(rows.actions)] = values
    return matrix
