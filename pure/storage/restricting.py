"""Rows that share a model's transitions, and leave out some of its moves or all of its rewards."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from .rows import TYPE_CODES, Rows


def only(rows: Rows, moves: Iterable[tuple[int, int]]) -> Rows:
    """The rows of these (state, action) pairs."""
    counts, kept = [0] * len(rows.rewards), []
    for state, action in sorted(moves):
        if (row := rows.find(state, action)) is not None:
            counts[state] += 1
            kept.append(row)
    return _with(
        rows,
        first_row=accumulate(counts, initial=0),
        actions=[rows.actions[row] for row in kept],
        action_rewards=[rows.action_reward(row) for row in kept],
        distribution=[rows.distribution[row] for row in kept],
    )


def unpaid(rows: Rows) -> Rows:
    return _with(
        rows, rewards=bytes(8 * len(rows.rewards)), action_rewards=(), transition_rewards=()
    )


def _with(rows: Rows, **arrays: Any) -> Rows:
    return Rows.of(rows.num_actions, **{name: getattr(rows, name) for name in TYPE_CODES} | arrays)
