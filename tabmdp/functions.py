"""Models from a Python function, explored from the start."""

import struct
from array import array
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from .pure import MDP, ModelError
from .pure.checks import check_count, check_finite
from .pure.storage.building import check_size
from .pure.storage.names import Names
from .pure.storage.sources import Table
from .worlds.backends import build_mdp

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
    states = _States(check_size(check_count("max_states", max_states, 1)))
    starts = start if isinstance(start, Mapping) else {start: 1} if _hashable(start) else None
    if not starts:
        raise ModelError(f"start must be a hashable state or a dict of them, not {start!r:.60}")
    chances = {states[state]: chance for state, chance in starts.items()}
    explorer = _Explorer(step, states, actions, terminal)
    table = explorer.explore()
    names = tuple(states.found)
    return build_mdp(
        table,
        num_actions=max(len(explorer.action_numbers), 1),
        rewards=state_reward
        and [check_finite(f"the reward of state {s!r}", state_reward(s)) for s in names],
        terminal=explorer.ended,
        start=chances,
        state_names=names,
        action_names=tuple(explorer.action_numbers) or None,
    )


class _States(dict[Hashable, int]):
    """Numbers each state when it is first looked up."""

    def __init__(self, limit: int) -> None:
        self.limit, self.found = limit, list[Hashable]()

    def __missing__(self, state: Hashable) -> int:
        number = self[state] = len(self)
        if number == self.limit:
            raise ModelError(
                f"more than {self.limit:,} states can be reached, the latest being {state!r:.80}; "
                "bound whatever keeps growing, or raise max_states"
            )
        self.found.append(state)
        return number


class _Explorer:
    def __init__(
        self, step: Step, states: _States, actions: Any, terminal: Callable[[Any], bool] | None
    ) -> None:
        self.step, self.states, self.terminal = step, states, terminal
        self.actions_of: Callable[[Any], Iterable[Any]]
        if isinstance(actions, Iterable):  # before `callable`, since an Enum class is both
            listed = tuple(actions)
            self.actions_of = lambda state: listed
        elif callable(actions):
            self.actions_of = actions
        else:
            raise ModelError(f"actions must be a list or a function, not {actions!r:.60}")
        self.action_numbers: dict[Hashable, int] = {}
        self.ended: list[int] = []
        self.first_row, self.actions, self.bounds = [0], array("i"), array("q", [0])
        self.columns: tuple[Any, Any, Any] = (
            array("d"),
            array("i"),
            array("d"),
        )  # probability, successor, reward

    def explore(self) -> Table:
        """Breadth first. The inner loop runs once for each outcome, so it does the least."""
        step, states, terminal, actions_of = self.step, self.states, self.terminal, self.actions_of
        first_row, rows, menus = self.first_row, self.actions, dict[Any, Any]()
        chances, successors, rewards, ends = batch = (
            list[Any](),
            list[int](),
            list[Any](),
            list[int](),
        )
        stored, action = 0, None
        for state in states.found:  # which grows meanwhile
            over = terminal is not None and terminal(state)
            offered: Any = () if over else actions_of(state)
            try:
                numbers, menu = menus[offered := tuple(offered)]
            except KeyError:
                numbers, menu = menus[offered] = self._menu(state, offered)
            except TypeError as fault:
                raise _misuse(fault, f"state {state!r}", "list hashable actions") from None
            if not menu and (over or terminal is None):
                self.ended.append(len(first_row) - 1)
            try:
                for action in menu:
                    for chance, successor, reward in step(state, action):
                        if chance != 0:
                            successors.append(states[successor])
                            chances.append(chance)
                            rewards.append(reward)
                    ends.append(stored + len(chances))
            except (TypeError, ValueError) as fault:
                duty = "yield (probability, hashable next state, reward)"
                raise _misuse(fault, f"state {state!r}, action {action!r}", duty) from None
            rows += numbers
            first_row.append(len(rows))
            if len(chances) > BATCH:
                stored = self._store(*batch)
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
    ) -> int:
        """Empty the lists into the arrays. Returns how many outcomes those now hold."""
        batch = ends, chances, successors, rewards
        for column, values in zip((self.bounds, *self.columns), batch, strict=True):
            try:
                column.frombytes(struct.pack(f"{len(values)}{column.typecode}", *values))
            except struct.error:
                raise self._not_a_number(column, values) from None
            values.clear()
        return len(self.columns[0])

    def _not_a_number(self, column: Any, values: list[Any]) -> ModelError:
        before = len(column)
        with suppress(TypeError, ValueError, OverflowError):
            column.extend(values)  # as far as the culprit
        row = bisect_right(self.bounds, len(column)) - 1
        names = Names(self.states.found, list(self.action_numbers))
        return ModelError(
            f"{names.state(bisect_right(self.first_row, row) - 1)}, "
            f"{names.action(self.actions[row])}: {values[len(column) - before]!r:.60} is not a "
            "number; step must yield (probability, next state, reward), in that order"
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
