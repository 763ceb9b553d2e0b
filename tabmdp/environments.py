"""Models from Gymnasium's tabular environments."""

from collections.abc import Mapping
from operator import index
from typing import Any

from .extras import require
from .pure import MDP, ModelError
from .pure.storage.building import Start, check_size
from .pure.storage.sources import Outcome, Table
from .worlds.backends import build_mdp

ALTERING = {"ObservationWrapper", "ActionWrapper", "RewardWrapper", "NormalizeReward"}


def from_gymnasium(env: Any, *, start: Start | None = None) -> MDP:
    """The model of an environment, of its id, or of its table `P`.

    `P[state][action]` lists (probability, next state, reward, terminated). States and actions keep
    their numbers, so `env.step(result.policy[observation])` follows a policy. Terminated moves
    lead to one added terminal state, numbered last. `start` defaults to the environment's own
    distribution, and for a bare table to state 0. A time limit is no part of the model.
    """
    if isinstance(env, str):
        env = _make(env)
    if hasattr(env, "unwrapped"):
        _check_table_is_all(env)
        env = env.unwrapped
    table = getattr(env, "P", env)
    if not isinstance(table, Mapping | list | tuple):
        raise ModelError(f"{type(env).__name__} has no transition table P; use from_function")
    size, listed = check_size(len(table)), dict(_items(table))
    if listed.keys() != set(range(size)):
        raise ModelError(f"P's states must be 0 to {size - 1}; for others, use from_function")

    states = [_choices(state, listed[state], size) for state in range(size)]
    ends = any(to == size for choices in states for row in choices.values() for _, to, _ in row)
    if start is None:
        start = getattr(env, "initial_state_distrib", 0)
    if hasattr(start, "__len__") and not isinstance(start, Mapping) and len(start) == size:
        start = dict(enumerate(start))  # type: ignore[arg-type]
    return build_mdp(
        Table.of(states + [{}] * ends),
        num_actions=1 + max((action for choices in states for action in choices), default=0),
        terminal=[size] * ends,
        start=start,
    )


def _make(name: str) -> Any:
    gymnasium = require("gymnasium", "an environment's id")
    try:
        return gymnasium.make(name)
    except gymnasium.error.Error as fault:
        raise ModelError(str(fault)) from None


def _check_table_is_all(env: Any) -> None:
    """Refuse an environment that is known to behave otherwise than its table says."""
    if getattr(env.unwrapped, "fickle_passenger", False):
        raise ModelError("Taxi's table P leaves out the fickle passenger; use from_function")
    while env is not env.unwrapped:
        if ALTERING & {kind.__name__ for kind in type(env).__mro__}:
            raise ModelError(
                f"{type(env).__name__} changes what the table P describes; pass env.unwrapped "
                "for the model without it"
            )
        env = env.env


def _items(table: Any) -> Any:
    return table.items() if isinstance(table, Mapping) else enumerate(table)


def _choices(state: int, actions: Any, size: int) -> dict[int, list[Outcome]]:
    choices: dict[int, list[Outcome]] = {}
    where = f"state {state}"
    try:
        for action, outcomes in _items(actions):
            where = f"state {state}, action {action}"
            if not 0 <= index(action) < 2**31 - 1:
                raise ValueError("actions are numbered from 0")
            row = choices[index(action)] = []
            for chance, successor, reward, terminated in outcomes:
                if not terminated and not 0 <= index(successor) < size:
                    raise ValueError(f"it leads to {successor}, which is not a state")
                row.append((float(chance), size if terminated else index(successor), float(reward)))
    except (TypeError, ValueError) as fault:
        raise ModelError(
            f"{where}: P must list (probability, next state, reward, terminated): {fault}"
        ) from None
    return choices
