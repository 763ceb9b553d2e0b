"""From what ADP has counted to a model, and to its utilities."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..backends import choose
from ..pure import MDP, ModelError
from ..pure.guards.counting import Tally, never_left, table_of
from ..solving import evaluate

SETTLED = 1e-13  # of the largest reward: the change at which sweeping stops


def seen_model(tally: Tally) -> MDP:
    """The learned model over the states seen alone, numbered by place. Its one action is 0."""
    places = range(len(tally.states))
    table = table_of(tally, b"\1" * len(places), bytes(len(places)), tally.successors)
    return choose().build_mdp(
        table, num_actions=1, rewards=tally.rewards, terminal=never_left(tally, places)
    )


def full_model(tally: Tally, world: MDP, policy: Sequence[int], gamma: float) -> MDP:
    """The learned model with the world's numbers and names. A state never seen is a wall."""
    seen, rewards = bytearray(world.num_states), array("d", [0.0]) * world.num_states
    for state, reward in zip(tally.states, tally.rewards, strict=True):
        seen[state], rewards[state] = 1, reward
    successors = array("i", map(tally.states.__getitem__, tally.successors))
    trials = sum(tally.starts)
    model = choose().build_mdp(
        table_of(tally, seen, policy, successors),
        num_actions=world.num_actions,
        rewards=rewards,
        terminal=never_left(tally, tally.states),
        start={state: n / trials for state, n in zip(tally.states, tally.starts, strict=True) if n},
    )
    model = replace(model, names=world.names, shape=world.shape, landmarks=world.landmarks)
    return replace(model, gamma=gamma, added_end=world.added_end)


def utilities_of(
    model: MDP, gamma: float, tolerance: float | None, backend: str, same_bits: bool
) -> list[float]:
    """The textbook's sweeps give the same bits on both backends; `evaluate` is faster."""
    policy = [0] * model.num_states
    if same_bits:
        epsilon = SETTLED * (model.rows.largest_reward or 1.0)
        sweep = choose(backend).textbook.policy_evaluation
        with suppress(ModelError):  # infinite utilities, or a γ too close to 1 for sweeps
            return list(sweep(policy, model, gamma=gamma, epsilon=epsilon))
    return evaluate(model, policy, gamma, tolerance, backend, threads=1).utilities
