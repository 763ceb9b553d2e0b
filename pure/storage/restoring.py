"""A model from stored `Rows` that nobody vouches for, such as a file's."""

import math
from array import array
from collections.abc import Callable, Mapping, Sequence
from itertools import compress, pairwise

from ..errors import ModelError
from ..model import MDP
from .building import Start, build_mdp
from .names import Names
from .packing import MAX_ENTRIES
from .rows import Rows
from .sources import Table


def restore_mdp(rows: Rows, start: Start, names: Names) -> MDP:
    """The rows must pass what any model's must. Their lengths have passed `check_lengths`."""
    return repack(rows, start, names, build_mdp)


def repack(
    rows: Rows, start: Start, names: Names, build: Callable[..., MDP], limit: float = math.inf
) -> MDP:
    """Build the model anew, which mends rounding and words faults, up to `limit` transitions."""
    check_fit(
        terminal=max(rows.terminal) <= 1,
        first_row=_are_offsets(rows.first_row, len(rows.actions), least_step=0),
        first_entry=_are_offsets(rows.first_entry, len(rows.successors), least_step=1),
        distribution=all(0 <= each < len(rows.first_entry) - 1 for each in rows.distribution),
    )
    total = sum(rows.first_entry[each + 1] - rows.first_entry[each] for each in rows.distribution)
    if total > MAX_ENTRIES:
        raise ModelError(f"a model has at most {MAX_ENTRIES:,} transitions")
    if total > limit:
        raise ModelError(
            f"its arrays were altered or damaged, and their {total:,} transitions are too many to "
            "mend; save the model again"
        )
    mdp = build(
        _unshared(rows),
        num_actions=rows.num_actions,
        rewards=rows.rewards,
        terminal=compress(range(len(rows.terminal)), rows.terminal),
        start=start,
        state_names=names.states,
        action_names=names.actions,
    )
    if rows.transition_rewards and not all(_has_mean(rows, r) for r in range(len(rows.actions))):
        raise ModelError("action_rewards are not the means of transition_rewards")
    return mdp


def check_lengths(length: Mapping[str, int]) -> None:
    """Whether arrays of these lengths, by name, could be `Rows`."""
    states, rows, entries = length["rewards"], length["actions"], length["successors"]
    check_fit(
        terminal=length["terminal"] == states,
        first_row=length["first_row"] == states + 1,
        action_rewards=length["action_rewards"] in (0, rows),
        distribution=length["distribution"] == rows,
        probabilities=length["probabilities"] == entries,
        transition_rewards=length["transition_rewards"] in (0, entries),
    )


def check_fit(**arrays: bool) -> None:
    for name, fits in arrays.items():
        if not fits:
            raise ModelError(f"the array {name} does not fit the others")


def _are_offsets(offsets: Sequence[int], end: int, least_step: int) -> bool:
    spans = [*offsets[:1], *offsets[-1:]] == [0, end]
    return spans and all(after - before >= least_step for before, after in pairwise(offsets))


def _unshared(rows: Rows) -> Table:
    bounds, successors, chances, paid = array("q", [0]), array("i"), array("d"), array("d")
    for row in range(len(rows.actions)):
        for chance, successor, reward in rows.outcomes(row):
            chances.append(chance)
            successors.append(successor)
            paid.append(reward)
        bounds.append(len(successors))
    begins, ends = bounds[:-1], bounds[1:]
    return Table(rows.first_row, rows.actions, begins, ends, successors, chances, (), paid)


def _has_mean(rows: Rows, row: int) -> bool:
    """Whether r(s,a) is the mean of what the row's transitions pay, if they pay anything."""
    if not any(rows.transition_rewards[rows.entries(row)]):
        return True
    terms = [chance * reward for chance, _, reward in rows.outcomes(row)]
    return abs(sum(terms) - rows.action_reward(row)) <= 1e-5 * sum(map(abs, terms))
