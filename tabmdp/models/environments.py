"""Models from Gymnasium's tabular environments."""

from collections.abc import Mapping
from dataclasses import replace
from operator import index
from typing import Any

from ..backends import choose
from ..extras import require
from ..pure import MDP, ModelError
from ..pure.storage.building import Start, check_size
from ..pure.storage.sources import Outcome, Table

# Gymnasium's wrappers whose `step` and `reset` pass states, actions and rewards on unchanged.
HARMLESS = {
    "Wrapper",
    "TimeLimit",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "Autoreset",
    "AutoResetWrapper",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "HumanRendering",
}
START = "initial_state_distrib"
LAKE_MOVES, CLIFF_MOVES = ("left", "down", "right", "up"), ("up", "right", "down", "left")


def from_gymnasium(env: Any, *, start: Start | None = None) -> MDP:
    """The model of an environment, of its id, or of its table `P`.

    `P[state][action]` lists (probability, next state, reward, terminated). States and actions keep
    their numbers, so `env.step(result.policy[observation])` follows a policy. Terminated moves
    lead to one added terminal state, numbered last. `start` defaults to the environment's own
    distribution, and for a bare table to state 0. A time limit is no part of the model.

    A wrapper with a `P` of its own is read from that. Any other must be known to change nothing.
    """
    if isinstance(env, str):
        env = _make(env)
    layers = _from_table_inwards(env) if hasattr(env, "unwrapped") else [env]
    env = layers[0]
    table = getattr(env, "P", env)
    if not isinstance(table, Mapping | list | tuple):
        raise ModelError(f"{type(env).__name__} has no transition table P; use from_function")
    size, listed = check_size(len(table)), dict(_items(table))
    if listed.keys() != set(range(size)):
        raise ModelError(f"P's states must be 0 to {size - 1}; for others, use from_function")

    states = [_choices(state, listed[state], size) for state in range(size)]
    ends = any(to == size for choices in states for row in choices.values() for _, to, _ in row)
    if start is None:
        known = (getattr(x, START) for x in layers if START in dir(x))
        start = next((chances for chances in known if len(chances) == size), 0)
    if hasattr(start, "__len__") and not isinstance(start, Mapping) and len(start) == size:
        start = dict(enumerate(start))  # type: ignore[arg-type]
    mdp = choose().build_mdp(
        Table.of([*states, {}] if ends else states),
        num_actions=1 + max((action for choices in states for action in choices), default=0),
        terminal=[size] if ends else [],
        start=start,
        added_end=ends,
    )
    return _on_its_board(mdp, env, size)


def _on_its_board(mdp: MDP, env: Any, size: int) -> MDP:
    """FrozenLake and CliffWalking get their (rows, columns), their moves' names, and landmarks."""
    kinds = {kind.__name__ for kind in type(env).__mro__ if _is_gymnasiums(kind)}
    if "FrozenLakeEnv" in kinds:
        shape, moves, landmarks = env.desc.shape, LAKE_MOVES, env.desc.tobytes().decode("latin-1")
    elif "CliffWalkingEnv" in kinds:
        landmarks = "".join(".C"[int(is_cliff)] for is_cliff in env._cliff.flat)[:-1] + "G"
        shape, moves = env._cliff.shape, CLIFF_MOVES
    else:
        return mdp
    if (len(landmarks), len(moves)) != (size, mdp.num_actions):  # a subclass has made more of it
        return mdp
    return replace(mdp, shape=shape, names=mdp.names._replace(actions=moves), landmarks=landmarks)


def _make(name: str) -> Any:
    gymnasium = require("gymnasium", "an environment's id")
    try:
        return gymnasium.make(name)
    except gymnasium.error.Error as fault:
        raise ModelError(str(fault)) from None


def _from_table_inwards(env: Any) -> list[Any]:
    """The layer whose `P` describes the environment, and then those that it wraps."""
    layers = [env]
    while layers[-1] is not env.unwrapped:
        layers.append(layers[-1].env)
    # `dir` leaves out what an older wrapper merely looks up in the layer below.
    tables = [layer.P if "P" in dir(layer) else None for layer in layers]
    if all(table is None for table in tables):
        return [env.unwrapped]
    outermost = next(table for table in tables if table is not None)
    depth = max(depth for depth, table in enumerate(tables) if table is outermost)
    for wrapper in layers[:depth]:
        if not {_author(wrapper.step), _author(wrapper.reset)} <= HARMLESS:
            raise ModelError(
                f"the wrapper {type(wrapper).__name__} may change what the table P describes; pass "
                "env.unwrapped for the model without it, or give the wrapper a P of its own"
            )
    _check_table_is_all(layers[depth])
    return layers[depth:]


def _author(method: Any) -> str | None:
    """The class that defines a method, if it is one of Gymnasium's or Gym's."""
    return method.__qualname__.split(".")[0] if _is_gymnasiums(method) else None


def _is_gymnasiums(definition: Any) -> bool:
    return str(getattr(definition, "__module__", "")).startswith(("gymnasium.", "gym."))


def _check_table_is_all(env: Any) -> None:
    """Refuse an environment that may behave otherwise than its own table says."""
    if env is env.unwrapped and getattr(env, "fickle_passenger", False):
        raise ModelError("Taxi's table P leaves out the fickle passenger; use from_function")
    for base in type(env).__mro__:
        if _is_gymnasiums(base) and ".envs." in base.__module__ and not _author(env.step):
            raise ModelError(
                f"{type(env).__name__} replaces the step of {base.__name__}, which the table P "
                "describes; if P is still right, pass env.unwrapped.P"
            )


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
