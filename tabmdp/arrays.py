"""Models from arrays: nested lists, NumPy arrays and SciPy sparse matrices."""

import math
from array import array
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from .extras import require
from .pure import MDP, ModelError
from .pure.storage.building import Start, check_size
from .pure.storage.sources import Table
from .worlds.backends import build_mdp

AXES = ("state", "action", "next")


def from_arrays(
    P: Any,
    R: Any,
    *,
    layout: str | None = None,
    terminal: Iterable[int] = (),
    available: Sequence[Iterable[int]] | None = None,
    start: Start = 0,
    state_names: Sequence[Hashable] | None = None,
    action_names: Sequence[Hashable] | None = None,
) -> MDP:
    """A model from transition probabilities P and rewards R. Sparse input is never made dense.

    `layout` names P's axes in order, such as "state,action,next"; it is required. P is nested
    lists, an array, a list of sparse matrices, or one sparse matrix with a row for each pair.
    R is [state], [state, action], or laid out like P. `available` lists each state's actions;
    a reward of -inf also makes an action unavailable. A terminal state takes no action, so it is
    worth R[state], or 0 if the rewards are on actions.
    """
    axes = _axes(layout)
    pairs = _sparse_pairs(P, axes, "P") if _is_sparse(P) else _dense_pairs(_dense(P, "P"), axes)
    states, actions = check_size(pairs.num_states), pairs.num_actions
    state_rewards, action_rewards, transition_rewards = _rewards(R, pairs, axes)
    if available is not None:
        action_rewards = _only(available, action_rewards, states, actions)
    table = Table(
        array("i", range(0, states * actions + 1, actions)),
        array("i", range(actions)) * states,
        pairs.begins,
        pairs.ends,
        pairs.successors,
        pairs.values,
        action_rewards,
        transition_rewards,
    )
    return build_mdp(
        table,
        num_actions=actions,
        rewards=state_rewards,
        terminal=_terminals(terminal),
        start=start,
        state_names=_names(state_names, states, "state"),
        action_names=_names(action_names, actions, "action"),
    )


class Dense(NamedTuple):
    shape: tuple[int, ...]
    values: Any  # doubles, in row-major order


class Pairs(NamedTuple):
    """An array over (state, action, next), as a stretch of entries for each pair `s·A + a`."""

    num_states: int
    num_actions: int
    begins: Any
    ends: Any
    successors: Any  # empty if the array is dense
    values: Any


def _axes(layout: str | None) -> tuple[str, ...]:
    axes = tuple(axis.strip() for axis in str(layout).lower().split(","))
    if sorted(axes) != sorted(AXES):
        raise ModelError(
            f'layout must name P\'s three axes in order, not {layout!r}: "state,action,next" as '
            'in QuantEcon, "action,state,next" as in pymdptoolbox, or any other order'
        )
    return axes


def _sizes(shape: Sequence[int], axes: Sequence[str], name: str) -> tuple[int, int]:
    """The numbers of states and of actions."""
    size = dict(zip(axes, shape, strict=False))
    if len(shape) != 3 or size["state"] != size["next"] or 0 in shape:
        raise ModelError(f"{name} has shape {tuple(shape)}, which is not [{', '.join(axes)}]")
    return size["state"], size["action"]


def _dense(given: Any, name: str) -> Dense:
    try:
        if getattr(getattr(given, "mask", None), "any", bool)():
            raise ValueError("it has masked elements; fill them, with -inf for unavailable actions")
        if hasattr(given, "__array__"):
            values = require("numpy", "an array").asarray(given)
            kind = "unsafe" if values.dtype == object else "same_kind"  # fractions, not complex
            return Dense(
                values.shape, memoryview(values.astype(float, "C", kind, copy=False).ravel())
            )
        shape, level = [], [given]
        while level and hasattr(level[0], "__len__") and not isinstance(level[0], str | dict):
            shape.append(len(level[0]))
            if set(map(len, level)) != {shape[-1]}:
                raise ValueError("its lists differ in length")
            level = list(chain.from_iterable(level))
        return Dense(tuple(shape), memoryview(array("d", level)))
    except (TypeError, ValueError, OverflowError) as fault:
        raise ModelError(f"{name} is not a rectangular array of numbers: {fault}") from None


def _dense_pairs(dense: Dense, axes: Sequence[str], name: str = "P") -> Pairs:
    states, actions = _sizes(dense.shape, axes, name)
    stride = {axis: math.prod(dense.shape[position + 1 :]) for position, axis in enumerate(axes)}
    begins = [
        s * stride["state"] + a * stride["action"] for s in range(states) for a in range(actions)
    ]
    values, step = dense.values, stride["next"]
    if step != 1:
        values = array("d")
        for begin in begins:
            values.frombytes(dense.values[begin : begin + states * step : step].tobytes())
        begins = list(range(0, len(values), states))
    return Pairs(states, actions, begins, [begin + states for begin in begins], (), values)


def _is_sparse(given: Any) -> bool:
    listed = isinstance(given, list | tuple) or getattr(given, "dtype", None) == "O"
    return any(hasattr(matrix, "tocsr") for matrix in (given if listed else [given]))


def _sparse_pairs(given: Any, axes: Sequence[str], name: str) -> Pairs:
    np, sparse = require("numpy", "sparse input"), require("scipy.sparse", "sparse input")
    if not hasattr(given, "tocsr"):
        matrices = [sparse.csr_matrix(matrix) for matrix in given]
        if len({matrix.shape for matrix in matrices}) > 1:
            raise ModelError(f"the matrices of {name} differ in shape")
        shape, given = (len(matrices), *matrices[0].shape), sparse.vstack(matrices, "csr")
    elif given.ndim == 2:
        if axes[0] == "next":
            given, axes = given.T, (*axes[1:], "next")
        rows, states = given.shape
        if axes[2] != "next" or not states or rows % states:
            raise ModelError(
                f"as one matrix, {name} needs a row for each state-action pair and a column for "
                f"each next state, but it is {rows} by {states} with layout {','.join(axes)}"
            )
        shape = tuple(rows // states if axis == "action" else states for axis in axes)
    else:
        shape, given = given.shape, given.reshape(-1, given.shape[-1])
    states, actions = _sizes(shape, axes, name)

    if axes[2] != "next":
        entries = given.tocoo()
        at = dict(zip(axes, (*np.divmod(entries.row, shape[1]), entries.col), strict=True))
        places = (at["state"].astype(np.int64) * actions + at["action"], at["next"])
        given, axes = sparse.csr_matrix((entries.data, places), (states * actions, states)), AXES
    matrix = given.tocsr()
    bounds = matrix.indptr.astype(np.int64)
    begins, ends = bounds[:-1], bounds[1:]
    if axes[0] == "action":
        begins, ends = (side.reshape(actions, states).T.ravel() for side in (begins, ends))
    successors = matrix.indices.astype(np.int32, copy=False)
    return Pairs(states, actions, begins, ends, successors, _dense(matrix.data, name).values)


def _rewards(R: Any, pairs: Pairs, axes: Sequence[str]) -> tuple[Any, Any, Any]:
    """R(s), r(s,a) and r(s,a,s′), of which the user gave one."""
    states, actions = pairs.num_states, pairs.num_actions
    if hasattr(R, "tocsr") and R.shape == (states, actions):
        R = R.toarray()
    if _is_sparse(R):
        paid = _sparse_pairs(R, axes, "R")
    else:
        dense = _dense(R, "R")
        if dense.shape == (states,):
            return dense.values, (), ()
        by_pair = dense.shape == (states * actions,) and tuple(axes) == AXES
        if dense.shape == (states, actions) or by_pair:
            return None, dense.values, ()
        if dense.shape == (states * actions, states) and axes[2] == "next":
            dense = Dense(tuple(actions if a == "action" else states for a in axes), dense.values)
        if len(dense.shape) != 3:
            raise ModelError(
                f"R has shape {dense.shape}; it must be [state] {(states,)}, "
                f"[state, action] {(states, actions)}, or laid out like P"
            )
        paid = _dense_pairs(dense, axes, "R")
    if paid[:2] != pairs[:2]:
        raise ModelError(
            f"R has {paid[0]} states and {paid[1]} actions; P has {states} and {actions}"
        )
    return None, *_transition_rewards(paid, pairs)


def _transition_rewards(paid: Pairs, pairs: Pairs) -> tuple[Any, Any]:
    """A reward for each of P's entries, after -inf for each pair that such a reward rules out."""
    dense = not len(paid.successors) and not len(pairs.successors) and len(paid.values)
    rewards = paid.values if dense else _rewards_of_entries(paid, pairs)
    if -math.inf not in paid.values:
        return (), rewards

    def ruled_out(pair: int) -> bool:
        entries = range(pairs.begins[pair], pairs.ends[pair])
        possible = [rewards[entry] for entry in entries if pairs.values[entry] != 0]
        return -math.inf in (possible or paid.values[paid.begins[pair] : paid.ends[pair]])

    return [-math.inf if ruled_out(pair) else 0.0 for pair in range(len(pairs.begins))], rewards


def _rewards_of_entries(paid: Pairs, pairs: Pairs) -> Any:
    np, sparse = require("numpy", "sparse input"), require("scipy.sparse", "sparse input")

    def places(of: Pairs) -> tuple[Any, Any]:
        begins, order = np.asarray(of.begins), np.argsort(of.begins, kind="stable")
        pair = np.repeat(order, (np.asarray(of.ends) - begins)[order])
        return pair, of.successors if len(of.successors) else np.arange(len(pair)) - begins[pair]

    shape = (len(pairs.begins), pairs.num_states)
    return np.asarray(sparse.csr_matrix((paid.values, places(paid)), shape)[places(pairs)]).ravel()


def _terminals(terminal: Iterable[int]) -> list[int]:
    listed = list(terminal) if isinstance(terminal, Iterable) else None
    flags = listed and any(type(state).__name__.startswith("bool") for state in listed)
    if listed is None or flags or len(set(listed)) < len(listed):
        raise ModelError("terminal must list the numbers of states, once each; it is not a mask")
    return listed


def _only(available: Sequence[Iterable[int]], rewards: Any, states: int, actions: int) -> Any:
    """r(s,a), with -inf for each action that is not listed."""
    if isinstance(available, Mapping):
        available = [available.get(state, ()) for state in range(states)]
    if len(available) != states or not all(isinstance(each, Iterable) for each in available):
        raise ModelError(f"available must have a list of actions for each of the {states} states")
    masked = array("d", [-math.inf]) * (states * actions)
    for state, listed in enumerate(available):
        listed = list(listed)
        for action in listed:
            if isinstance(action, bool) or not (
                hasattr(action, "__index__") and 0 <= action < actions
            ):
                raise ModelError(
                    f"available lists {action!r} for state {state}; it takes the numbers of "
                    f"actions, from 0 to {actions - 1}"
                )
            pair = state * actions + action
            masked[pair] = rewards[pair] if len(rewards) else 0.0
        if len(set(listed)) < len(listed):
            raise ModelError(f"available lists an action twice for state {state}: {listed}")
    return masked


def _names(names: Sequence[Hashable] | None, count: int, kind: str) -> tuple[Hashable, ...] | None:
    if names is not None and not len(names) == len(set(names)) == count:
        raise ModelError(f"{kind}_names must hold {count} different names")
    return None if names is None else tuple(names)
