"""Families of large models. Each gives (P, R, γ): P is CSR with row `s·A + a`, and R is (S, A).

Every action is available everywhere and no state is terminal, so that every peer can take them.
The first six have speed goals of their own; the others guard against tuning to those six.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse, stats

Problem = tuple[Any, Any, float]


def matrix(targets: Any, chances: Any) -> Any:
    """From successors indexed [state][action][outcome], and chances that broadcast to them."""
    states, actions, width = targets.shape
    pair = np.repeat(np.arange(states * actions, dtype=np.int32), width)
    chances = np.broadcast_to(chances, targets.shape).ravel()
    places = pair, targets.ravel().astype(np.int32)
    rows = sparse.csr_matrix((chances, places), shape=(states * actions, states))
    rows.eliminate_zeros()
    return rows


def _by_state(rewards: Any, actions: int) -> Any:
    return np.repeat(np.ravel(rewards)[:, None], actions, axis=1)


def maze(side: int = 500) -> Problem:
    """A slippery grid, a fifth of it walls, with a few pits and goals that lead to a sink."""
    random = np.random.default_rng(0)
    wall, luck = random.random((side, side)) < 0.2, random.random((side, side))
    wall[-1, -1], luck[-1, -1] = False, 0
    rewards = np.where(luck < 2e-5, 1.0, np.where(luck > 0.999, -1.0, -0.001)) * ~wall
    cell, sink = np.arange(side * side).reshape(side, side), side * side
    padded = np.pad(cell, 1, mode="edge")
    beside = np.stack([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]], 2)
    beside = np.where(wall.ravel()[beside], cell[..., None], beside)
    beside[rewards != -0.001] = sink
    beside = np.vstack([beside.reshape(-1, 4), [sink] * 4])
    targets = beside[:, [[0, 2, 3], [1, 2, 3], [2, 0, 1], [3, 0, 1]]]
    return matrix(targets, [0.8, 0.1, 0.1]), _by_state(np.append(rewards, 0), 4), 0.999


def tandem(room: int = 300) -> Problem:
    """Two queues in series, each with a slow and a fast server."""
    first, second = (axis.reshape(-1, 1) for axis in np.indices((room, room)))
    speeds = np.array([[0.2, 0.2], [0.2, 0.35], [0.35, 0.2], [0.35, 0.35]])
    handed = (first > 0) & (second < room - 1)
    changes = [room * (first < room - 1), (1 - room) * handed, -1 * (second > 0), 0 * first]
    targets = np.broadcast_to(
        (first * room + second + np.hstack(changes))[:, None], (room**2, 4, 4)
    )
    chances = np.column_stack([[0.25] * 4, speeds, 0.75 - speeds[:, 0] - speeds[:, 1]])
    return matrix(targets, chances), -0.01 * first - 0.02 * second - 2 * speeds.sum(1), 0.999


def pursuit(side: int = 20) -> Problem:
    """The mouse and the blind cat."""
    cells = side * side
    steps = np.array([[0, -1], [-1, 0], [0, 0], [1, 0], [0, 1]])
    places = np.clip(np.indices((side, side)).reshape(2, -1).T[:, None] + steps, 0, side - 1)
    moved = places @ [side, 1]  # [cell][step]
    targets = moved[:, None, :, None] * cells + moved[None, :, None, :]
    rewards = -3 * np.eye(cells)
    rewards[[0, -1]] += 1
    return matrix(targets.reshape(-1, 5, 5), 0.2), _by_state(rewards, 5), 0.95


def garnet(
    states: int = 100_000, actions: int = 10, width: int = 10, gamma: float = 0.99
) -> Problem:
    """Everything random, so it mixes in a few steps."""
    random = np.random.default_rng(0)
    targets = random.integers(states, size=(states, actions, width))
    chances = random.dirichlet([1] * width, (states, actions))
    return matrix(targets, chances), random.random((states, actions)), gamma


def inventory(capacity: int = 3000) -> Problem:
    """Order up to 59 items, at a fixed cost and a price, against Poisson demand."""
    demand, order = np.arange(40), np.arange(60)
    chances = stats.poisson(18).pmf(demand) / stats.poisson(18).pmf(demand).sum()
    shelf = np.minimum(np.arange(capacity)[:, None] + order, capacity - 1)
    sold = np.minimum(np.arange(capacity)[:, None], demand)
    left = np.arange(capacity)[:, None] - sold
    income = (4 * sold - 0.02 * left) @ chances
    return matrix(left[shelf], chances), income[shelf] - 2 * order - 20 * (order > 0), 0.999


def dense(states: int = 1000) -> Problem:
    """Any state can follow any other."""
    random = np.random.default_rng(0)
    odds = random.random((states * 10, states))
    return sparse.csr_matrix(odds / odds.sum(1)[:, None]), random.random((states, 10)), 0.99


def forest(ages: int = 200_000) -> Problem:
    """Let a forest grow at the risk of fire, or cut it: one long chain with resets."""
    age = np.arange(ages)
    older = np.stack([np.minimum(age + 1, ages - 1), 0 * age], axis=1)
    rewards = np.stack([0.0 * age, np.sqrt(age) - 5], axis=1)
    return matrix(np.stack([older, 0 * older], axis=1), [0.998, 0.002]), rewards, 0.999


def savings(levels: int = 300, incomes: int = 7) -> Problem:
    """Choose next year's wealth under a persistent income: very many actions."""
    wealth, income = np.linspace(0, 20, levels), np.linspace(0.5, 1.5, incomes)
    shocks = np.exp(-np.abs(np.subtract.outer(range(incomes), range(incomes))) * 1.5)
    shocks /= shocks.sum(1)[:, None]
    spent = (1.02 * wealth[:, None] + income).reshape(-1, 1) - wealth
    targets = np.arange(levels * incomes).reshape(levels, incomes)
    targets = np.broadcast_to(targets, (levels * incomes, levels, incomes))
    rewards = np.where(spent > 0.01, np.log(np.maximum(spent, 0.01)), -1e3)
    return matrix(targets, np.tile(shocks, (levels, 1))[:, None]), rewards, 0.97


def routes(states: int = 200_000) -> Problem:
    """Certain moves on a random graph: every policy ends in cycles."""
    return garnet(states, actions=4, width=1, gamma=0.995)


def network(room: int = 40) -> Problem:
    """Send each arrival to one of three queues: diffusion in three dimensions."""
    lengths = np.indices((room,) * 3).reshape(3, -1).T
    state, stride = np.arange(room**3)[:, None], np.array([room * room, room, 1])
    joined, served = state + stride * (lengths < room - 1), state - stride * (lengths > 0)
    targets = np.dstack([joined, np.broadcast_to(served[:, None], (room**3, 3, 3))])
    rewards = -0.01 * (lengths @ [1, 1.5, 2])[:, None] - 5.0 * (lengths == room - 1)
    return matrix(targets, [0.48, 0.22, 0.17, 0.13]), rewards, 0.999


def shuffled(problem: Problem) -> Problem:
    """The same model with its states numbered at random."""
    P, R, gamma = problem
    old = np.random.default_rng(1).permutation(len(R))
    P = P[np.arange(R.size).reshape(R.shape)[old].ravel()][:, old]
    return P.sorted_indices(), R[old], gamma


FAMILIES: dict[str, Callable[[], Problem]] = {
    family.__name__: family
    for family in (
        maze,
        tandem,
        pursuit,
        garnet,
        inventory,
        dense,
        forest,
        savings,
        routes,
        network,
    )
} | {
    f"{family.__name__}-shuffled": lambda family=family: shuffled(family())
    for family in (maze, tandem, pursuit, inventory)
}
