"""A model from stored `Rows` that nobody vouches for, such as a file's. Repacking needs NumPy."""

import math
from collections.abc import Callable
from typing import Any

from ..errors import ModelError
from ..model import MDP
from .building import Start, build_mdp
from .names import Names
from .packing import MAX_ENTRIES
from .rows import Rows
from .slicing import entries_at
from .sources import Table


def restore_mdp(rows: Rows, start: Start, names: Names) -> MDP:
    """The rows must pass what any model's must. Their lengths are known to fit."""
    return repack(rows, start, names, build_mdp)


def repack(
    rows: Rows, start: Start, names: Names, build: Callable[..., MDP], limit: float = math.inf
) -> MDP:
    """Build the model anew, which mends rounding and words faults, up to `limit` transitions."""
    import numpy as np

    first_entry, used = np.asarray(rows.first_entry, np.int64), np.asarray(rows.distribution)
    check_fit(
        terminal=max(rows.terminal) <= 1,
        first_row=_are_offsets(np.asarray(rows.first_row, np.int64), len(used), least_step=0),
        first_entry=_are_offsets(first_entry, len(rows.successors), least_step=1),
        distribution=bool(((used >= 0) & (used < len(first_entry) - 1)).all()),
    )
    lengths = np.diff(first_entry)[used]
    if (total := int(lengths.sum())) > MAX_ENTRIES:
        raise ModelError(f"a model has at most {MAX_ENTRIES:,} transitions")
    if total > limit:
        raise ModelError(
            f"its arrays were altered or damaged, and their {total:,} transitions are too many to "
            "mend; save the model again"
        )
    bounds, entries = entries_at(first_entry[used], lengths)
    successors, chances = (np.asarray(x)[entries] for x in (rows.successors, rows.probabilities))
    begins, means = bounds[:-1], np.asarray(rows.action_rewards or np.zeros(len(used)))
    paid: Any = np.repeat(means, lengths)
    varies = np.zeros(len(used), bool)
    if rows.transition_rewards and total:
        stored = np.asarray(rows.transition_rewards)[entries]
        varies = np.logical_or.reduceat(stored != 0, begins)
        paid = np.where(np.repeat(varies, lengths), stored, paid)
    mdp = build(
        Table(rows.first_row, rows.actions, begins, bounds[1:], successors, chances, (), paid),
        num_actions=rows.num_actions,
        rewards=rows.rewards,
        terminal=np.flatnonzero(rows.terminal).tolist(),
        start=start,
        state_names=names.states,
        action_names=names.actions,
    )
    if varies.any():
        with np.errstate(all="ignore"):
            expected, size = (np.add.reduceat(chances * x, begins) for x in (paid, abs(paid)))
            if not (abs(expected - means) <= 1e-5 * size)[varies].all():
                raise ModelError("action_rewards are not the means of transition_rewards")
    return mdp


def check_fit(**arrays: bool) -> None:
    for name, fits in arrays.items():
        if not fits:
            raise ModelError(f"the array {name} does not fit the others")


def _are_offsets(offsets: Any, end: int, least_step: int) -> bool:
    spans = [*offsets[:1], *offsets[-1:]] == [0, end]
    return spans and bool((offsets[1:] - offsets[:-1] >= least_step).all())
