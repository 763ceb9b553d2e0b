"""From what ADP has counted to a model, and to its utilities."""

from array import array
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, compress
from operator import eq

from ..backends import choose
from ..pure import MDP, ModelError
from ..pure.guards.counting import Tally
from ..pure.storage.sources import Table
from ..solving import evaluate

SETTLED = 1e-13  # of the largest reward: the change at which sweeping stops


def seen_model(tally: Tally) -> MDP:
    """The learned model over the states seen alone, numbered by place. Its one action is 0."""
    places = range(len(tally.states))
    first_row, actions = array("i", range(len(places) + 1)), array("i", [0]) * len(places)
    table = _table(tally, first_row, actions, tally.successors)
    return choose().build_mdp(
        table, num_actions=1, rewards=tally.rewards, terminal=_ends(tally, places)
    )


def full_model(tally: Tally, world: MDP, policy: Sequence[int], gamma: float) -> MDP:
    """The learned model with the world's numbers and names. A state never seen is a wall."""
    seen, rewards = bytearray(world.num_states), array("d", [0.0]) * world.num_states
    for state, reward in zip(tally.states, tally.rewards, strict=True):
        seen[state], rewards[state] = 1, reward
    table = _table(
        tally,
        first_row=array("i", accumulate(seen, initial=0)),
        actions=array("i", compress(policy, seen)),
        successors=array("i", map(tally.states.__getitem__, tally.successors)),
    )
    trials = sum(tally.starts)
    model = choose().build_mdp(
        table,
        num_actions=world.num_actions,
        rewards=rewards,
        terminal=_ends(tally, tally.states),
        start={state: n / trials for state, n in zip(tally.states, tally.starts, strict=True) if n},
    )
    return replace(
        model, names=world.names, shape=world.shape, gamma=gamma, added_end=world.added_end
    )


def quick_utilities(model: MDP, gamma: float, tolerance: float | None, backend: str) -> list[float]:
    """By the fastest method, whose last digits may depend on the backend."""
    return evaluate(model, [0] * model.num_states, gamma, tolerance, backend, threads=1).utilities


def twin_utilities(model: MDP, gamma: float, tolerance: float | None, backend: str) -> list[float]:
    """By the textbook's sweeps, which give the same bits on both backends."""
    epsilon = SETTLED * (model.rows.largest_reward or 1.0)
    sweep = choose(backend).textbook.policy_evaluation
    try:
        return list(sweep([0] * model.num_states, model, gamma=gamma, epsilon=epsilon))
    except ModelError:  # infinite utilities, or a γ too close to 1 for sweeps
        return quick_utilities(model, gamma, tolerance, backend)


def _table(
    tally: Tally, first_row: Sequence[int], actions: Sequence[int], successors: Sequence[int]
) -> Table:
    """A row for each state seen."""
    begins, ends = tally.first_entry[:-1], tally.first_entry[1:]
    return Table(first_row, actions, begins, ends, successors, tally.frequencies, (), tally.paid)


def _ends(tally: Tally, numbers: Sequence[int]) -> list[int]:
    """The states that were never left. Like a terminal, each is worth just its reward."""
    return list(compress(numbers, map(eq, tally.first_entry, tally.first_entry[1:])))
