"""The rows of a range of states, for a model that is spread over processes. This needs NumPy."""

from collections.abc import Mapping
from typing import Any

from ..errors import ModelError
from .rows import TYPE_CODES, Rows


def rows_of_states(arrays: Mapping[str, Any], num_actions: int, states: range) -> tuple[Rows, Any]:
    """Rows for these states and their successors, and each one's number in the whole model.

    `arrays` has the whole model's by name, unchecked, and only what is needed of them is read. The
    other states become terminals, and one more is added, so that even an empty range has a start.
    """
    import numpy as np

    total, offsets = len(arrays["rewards"]), arrays["first_row"][states.start : states.stop + 1]
    rows = slice(offsets[0], offsets[-1])
    used, distribution = np.unique(arrays["distribution"][rows], return_inverse=True)
    begins = arrays["first_entry"][used]
    lengths = arrays["first_entry"][used + 1] - begins
    if (
        offsets[0] < 0
        or (used < 0).any()
        or (begins < 0).any()
        or lengths.sum() > len(arrays["successors"])
    ):
        raise ModelError("the arrays do not fit each other")
    first_entry, entries = entries_at(begins, lengths)
    successors = arrays["successors"][entries]
    if ((successors < 0) | (successors >= total)).any():
        raise ModelError(f"a transition leads outside the states 0 to {total - 1}")

    outside = successors[(successors < states.start) | (successors >= states.stop)]
    numbers = np.union1d(outside, np.arange(states.start, states.stop))
    before, after = int((numbers < states.start).sum()), int((numbers >= states.stop).sum())
    # A wall stays one, so that leading into it is refused.
    ends = arrays["first_row"][numbers + 1] > arrays["first_row"][numbers]
    ends[before : before + len(states)] = False
    paid = arrays["transition_rewards"]
    sliced = {
        "rewards": np.append(arrays["rewards"][numbers], 0),
        "terminal": np.append(arrays["terminal"][numbers] | ends, True),
        "first_row": np.pad(offsets - offsets[0], (before, after + 1), "edge"),
        "actions": arrays["actions"][rows],
        "action_rewards": arrays["action_rewards"][rows],
        "distribution": distribution,
        "first_entry": first_entry,
        "successors": np.searchsorted(numbers, successors),
        "probabilities": arrays["probabilities"][entries],
        "transition_rewards": paid[entries] if len(paid) else (),
    }
    packed = {name: np.asarray(sliced.pop(name), c).tobytes() for name, c in TYPE_CODES.items()}
    return Rows.of(num_actions, **packed), np.append(numbers, total)


def entries_at(begins: Any, lengths: Any) -> tuple[Any, Any]:
    """Stretches of entries, laid end to end: their new bounds, and the entries in that order."""
    import numpy as np

    bounds = np.append(0, np.cumsum(lengths))
    return bounds, np.arange(bounds[-1]) + np.repeat(begins - bounds[:-1], lengths)


def rows_of_policy(num_actions: int, rewards: Any, terminal: Any, acts: Any, policy: Any) -> Rows:
    """Rows without transitions, with the policy's action in each state that `acts` marks."""
    import numpy as np

    arrays = dict.fromkeys(TYPE_CODES, b"") | {
        "rewards": rewards.tobytes(),
        "terminal": terminal.tobytes(),
        "first_row": np.pad(np.cumsum(acts), (1, 0)).astype("i").tobytes(),
        "actions": policy[acts.astype(bool)].tobytes(),
    }
    return Rows.of(num_actions, **arrays)
