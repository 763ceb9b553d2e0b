"""Models from a Python function, explored from the start."""

import struct
from array import array
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

from ..backends import choose
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_count, check_finite
from ..pure.storage.building import check_size
from ..pure.storage.names import Names
from ..pure.storage.packing import is_impossible
from ..pure.storage.sources import Table
from ..results.named import numbering

Step = Callable[[Any, Any], Iterable[tuple[float, Any, float]]]
BATCH = 4096  # outcomes held as Python objects before they move into arrays


def from_function(
    step: Step,
    *,
    start: Any,
    actions: Iterable[Any] | Callable[[Any], Iterable[Any]],
    terminal: Callable[[Any], bool] | None = None,
    state_reward: Callable[[Any], float] | None = None,
    max_states: int = 1_000_000,
) -> MDP:
    """The model of all states that can be reached from `start`.

    `step(state, action)` yields (probability, next state, reward). States and actions are any
    hashable values, and become the model's names. `start` is a state, or a dict of states to
    probabilities. `actions` is a list, or a function from a state to its list. Episodes end where
    `terminal(state)` holds or, without that function, where a state has no actions.
    `state_reward(state)` is R(s).
    """
    limit = check_size(check_count("max_states", max_states, 1))
    starts = start if isinstance(start, Mapping) else {start: 1} if _hashable(start) else None
    if not starts:
        raise ModelError(f"start must be a hashable state or a dict of them, not {start!r:.60}")
    explorer = _Explorer(step, actions, terminal)
    table = explorer.explore(starts, limit)
    names = tuple(explorer.found)
    return choose().build_mdp(
        table,
        num_actions=max(len(explorer.action_numbers), 1),
        rewards=state_reward
        and [check_finite(f"the reward of state {s!r}", state_reward(s)) for s in names],
        terminal=explorer.ended,
        start=dict(enumerate(starts.values())),
        state_names=names,
        action_names=tuple(explorer.action_numbers) or None,
    )


class _Explorer:
    def __init__(self, step: Step, actions: Any, terminal: Callable[[Any], bool] | None) -> None:
        self.step, self.terminal = step, terminal
        if not (isinstance(actions, Iterable) or callable(actions)):
            raise ModelError(f"actions must be a list or a function, not {actions!r:.60}")
        self.actions_of: Any = actions
        self.fixed = tuple(actions) if isinstance(actions, Iterable) else None
        self.action_numbers: dict[Hashable, int] = {}
        self.found: list[Hashable] = []
        self.ended: list[int] = []
        self.first_row, self.actions, self.bounds = [0], array("i"), array("q", [0])
        self.columns: tuple[Any, Any, Any] = (
            array("d"),
            array("i"),
            array("d"),
        )  # probability, successor, reward

    def explore(self, starts: Iterable[Hashable], limit: int) -> Table:
        """Breadth first. The loops run once for each outcome, so they call little."""
        step, terminal, actions_of, found = self.step, self.terminal, self.actions_of, self.found
        found += starts
        known, fixed = numbering(found), self.fixed
        first_row, rows, menus = self.first_row, self.actions, dict[Any, Any]()
        batch: tuple[list[Any], list[int], list[Any], list[int]] = [], [], [], []
        chances, successors, rewards, ends = batch
        entries, full, action = 0, BATCH, None
        listed: Any = object()  # the last state's actions
        for state in found:  # which grows meanwhile
            over = terminal is not None and terminal(state)
            offered: Any = () if over else actions_of(state) if fixed is None else fixed
            if offered is not listed:
                try:
                    numbers, menu = menus[listed := tuple(offered)]
                except KeyError:
                    numbers, menu = menus[listed] = self._menu(state, listed)
                except TypeError as fault:
                    raise _misuse(fault, f"state {state!r}", "list hashable actions") from None
            if not menu and (over or terminal is None):
                self.ended.append(len(first_row) - 1)
            try:
                for action in menu:
                    for chance, successor, reward in step(state, action):
                        if chance != 0.0:
                            if (number := known.get(successor)) is None:
                                if isinstance(chance, Real) and is_impossible(float(chance)):
                                    continue
                                number = known[successor] = len(found)
                                if number >= limit:
                                    raise _too_many(limit, successor)
                                found.append(successor)
                            successors.append(number)
                            chances.append(chance)
                            rewards.append(reward)
                            entries += 1
                    ends.append(entries)
            except ModelError:
                raise
            except (TypeError, ValueError) as fault:
                duty = "yield (probability, hashable next state, reward)"
                raise _misuse(fault, f"state {state!r}, action {action!r}", duty) from None
            rows += numbers
            first_row.append(len(rows))
            if entries > full:
                self._store(*batch)
                full = entries + BATCH
        self._store(*batch)
        probabilities, targets, paid = self.columns
        bounds = memoryview(self.bounds)
        return Table(first_row, rows, bounds[:-1], bounds[1:], targets, probabilities, (), paid)

    def _menu(self, state: Hashable, offered: tuple[Hashable, ...]) -> tuple[Any, list[Hashable]]:
        """The actions' numbers, ascending, and the actions in that order."""
        known = self.action_numbers
        numbered = {known.setdefault(action, len(known)): action for action in offered}
        if len(numbered) < len(offered):
            raise ModelError(f"state {state!r} lists an action twice: {offered!r:.200}")
        return array("i", sorted(numbered)), [numbered[number] for number in sorted(numbered)]

    def _store(
        self, chances: list[Any], successors: list[int], rewards: list[Any], ends: list[int]
    ) -> None:
        """Empty the lists into the arrays."""
        batch = ends, chances, successors, rewards
        for column, values in zip((self.bounds, *self.columns), batch, strict=True):
            try:
                column.frombytes(struct.pack(f"{len(values)}{column.typecode}", *values))
            except struct.error:
                raise self._not_a_number(column, values) from None
            values.clear()

    def _not_a_number(self, column: Any, values: list[Any]) -> ModelError:
        before = len(column)
        with suppress(TypeError, ValueError, OverflowError):
            column.extend(values)  # as far as the culprit
        row = bisect_right(self.bounds, len(column)) - 1
        names = Names(self.found, list(self.action_numbers))
        return ModelError(
            f"{names.state(bisect_right(self.first_row, row) - 1)}, "
            f"{names.action(self.actions[row])}: {values[len(column) - before]!r:.60} is not a "
            "number; step must yield (probability, next state, reward), in that order"
        )


def _too_many(limit: int, latest: Hashable) -> ModelError:
    return ModelError(
        f"more than {limit:,} states can be reached, the latest being {latest!r:.80}; "
        "bound whatever keeps growing, or raise max_states"
    )


def _misuse(fault: Exception, where: str, duty: str) -> Exception:
    """An error inside the user's code stays as it is. One in our use of its result is explained."""
    if fault.__traceback__ and fault.__traceback__.tb_next:
        return fault
    return ModelError(f"{where}: the function must {duty} ({fault})")


def _hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
