"""What each action is worth in each state: every result's `q_values`."""

import math
from array import array
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from ..backends import choose
from ..pure import MDP
from ..pure.q_values import q_values
from ..pure.storage import pairs
from ..pure.storage.drawing import Drawable


class QValues(Drawable, Sequence[dict[int, float]]):
    """`[state][action]`, for the available actions. It includes R(s), as an agent's Q does.

    `numpy.asarray` gives [state, action], with -inf for the others.
    """

    def __init__(self, mdp: MDP, gamma: float | None, find: Callable[[], Sequence[float]]) -> None:
        """`find` lists the values of each state's actions in turn, when the first is read."""
        self.mdp, self.gamma, self._find = mdp, gamma, find

    @cached_property
    def _values(self) -> Sequence[float]:
        return self._find()

    def __len__(self) -> int:
        return self.mdp.num_states

    def __getitem__(self, state: Any) -> Any:
        if isinstance(state, tuple) and len(state) == 2:  # as in an array
            return self[state[0]][state[1]]
        if isinstance(chosen := self.mdp.states[state], range):
            return [self[each] for each in chosen]
        return pairs.of_state(self.mdp.rows, self._values, chosen)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        matrix = pairs.as_matrix(self.mdp.rows, self._values, -math.inf)
        return matrix if dtype is None else matrix.astype(dtype)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, QValues | list) else NotImplemented

    def __repr__(self) -> str:
        return f"<Q-values of {self.mdp.num_states:,} states and {self.mdp.num_actions:,} actions>"


def looking_ahead(
    mdp: MDP,
    utilities: Sequence[float],
    gamma: float | None,
    backend: str,
    gains: Sequence[float] | None = None,
) -> QValues:
    """One step ahead of these utilities. The average reward has `gains` in place of a `gamma`."""
    return QValues(mdp, gamma, partial(_sweep, mdp, utilities, gamma, backend, gains))


def _sweep(
    mdp: MDP,
    utilities: Sequence[float],
    gamma: float | None,
    backend: str,
    gains: Sequence[float] | None,
) -> Sequence[float]:
    sweep: Callable[[MDP, Sequence[float], float, Sequence[float]], Sequence[float]] = q_values
    if choose(backend).compiled:
        from ..accel.q_values import q_values as sweep
    gains = array("d", [0.0]) * mdp.num_states if gains is None else gains
    return sweep(mdp, utilities, 1.0 if gamma is None else gamma, gains)
