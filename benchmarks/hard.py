"""Models that mix slowly, against a few lines of policy iteration on SciPy's `spsolve`.

Usage: hard.py [NAME ...]. The peer proves nothing; the two answers must agree to 1e-4.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from families import forest, matrix, tandem
from scipy import sparse
from scipy.sparse.linalg import spsolve
from timing import duration, print_means, print_row, timed

import tabmdp

Model = tuple[Any, Any]  # P and R, as in `families`


def reservoir(levels: int) -> Model:
    """A level that drifts by up to two, and is steered toward the middle at a price."""
    level = np.arange(levels)[:, None, None]
    targets = np.broadcast_to((level + np.arange(-2, 3)).clip(0, levels - 1), (levels, 3, 5))
    chances = 0.2 + np.array([[-0.01], [0], [0.01]]) * np.arange(-2, 3)
    return matrix(targets, chances), -abs(level[:, 0] / levels - 0.5) - [0.05, 0, 0.05]


def wander(side: int, exit: bool = False) -> Model:
    """A random walk on a square, with costs that vary; perhaps with a last state that absorbs."""
    row, column = np.divmod(np.arange(side**2), side)
    steps = (-1, 0), (1, 0), (0, -1), (0, 1)
    cells = [(row + y).clip(0, side - 1) * side + (column + x).clip(0, side - 1) for y, x in steps]
    targets, costs = np.stack(cells, 1)[:, None], 1 + row[:, None] / side
    if exit:
        targets[-1], costs[-1] = side**2 - 1, 0
    return matrix(targets, 0.25), -costs


def ruin(stakes: int) -> Model:
    """A fair walk along a line, until it reaches the last state."""
    targets = (np.arange(stakes)[:, None, None] + [-1, 1]).clip(0, stakes - 1)
    targets[-1] = stakes - 1
    return matrix(targets, 0.5), -1.0 * (np.arange(stakes)[:, None] < stakes - 1)


JOBS: dict[str, tuple[Callable[[], Model], float | None, float]] = {  # γ or the average, and ρ
    "reservoir": (lambda: reservoir(50_000), 1 - 1e-7, 1),
    "forest": (lambda: forest()[:2], 0.99999, 1),
    "tandem": (lambda: tandem(180)[:2], 0.99999, 1),
    "ruin": (lambda: ruin(500_000), 1, 1),
    "wander": (lambda: wander(250, exit=True), 1, 1),
    "reservoir, adversary": (lambda: reservoir(20_000), 0.9999, 0.9),
    "wander, adversary": (lambda: wander(120), 0.9999, 0.5),
    "reservoir, average": (lambda: reservoir(50_000), None, 1),
    "tandem, average": (lambda: tandem(120)[:2], None, 1),
}


def policy_iteration(P: Any, R: Any, gamma: float | None, rho: float) -> float:
    """The first state's utility, or the gain. At γ = 1 the last state is the end."""
    states, actions = R.shape
    own, policy, values = np.arange(states), R.argmax(1), np.zeros(states)
    discount = np.append(np.full(states - 1, gamma or 1.0), 0.0 if gamma == 1 else gamma or 1.0)
    for _ in range(300):
        chain = P[own * actions + policy]
        if rho < 1:
            order = np.lexsort((values[chain.indices], np.repeat(own, np.diff(chain.indptr))))
            replies = (np.ones(states), (own, chain.indices[order[chain.indptr[:-1]]]))
            chain = rho * chain + (1 - rho) * sparse.csr_matrix(replies, chain.shape)
        equations = (sparse.eye(states) - sparse.diags(discount) @ chain).tocsc()
        if gamma is None:  # the gain takes the place of the first state's bias
            equations = sparse.hstack([np.ones((states, 1)), equations[:, 1:]], "csc")
        before, values = values, spsolve(equations, R[own, policy])
        first, values[0] = values[0], values[0] * (gamma is not None)
        ahead = rho * (P @ values)
        if rho < 1:
            ahead += (1 - rho) * np.minimum.reduceat(values[P.indices], P.indptr[:-1])
        worth = R + discount[:, None] * ahead.reshape(R.shape)
        better = worth.max(1) > worth[own, policy] + 1e-13 * abs(values) + 1e-12
        policy = np.where(better, worth.argmax(1), policy)
        if not better.any() and (rho == 1 or np.allclose(values, before, 1e-12, 1e-7)):
            break
    return first


def ours(mdp: tabmdp.MDP, gamma: float | None) -> float:
    return tabmdp.solve(mdp, gamma).utilities[0] if gamma else tabmdp.solve_average(mdp).gain


def main(names: list[str]) -> None:
    print_row(["Model", "States", "γ", "SciPy", "tabmdp", "Ratio"], header=True)
    ratios = []
    for name in names:
        build, gamma, rho = JOBS[name]
        P, R = build()
        mdp = tabmdp.from_arrays(P, R, layout="state,action,next").with_adversary(rho)
        own, answer = timed(partial(ours, mdp, gamma))
        theirs, expected = timed(partial(policy_iteration, P, R, gamma, rho))
        assert np.isclose(answer, expected, rtol=1e-4), (answer, expected)
        ratios.append(theirs / own)
        times = duration(theirs), duration(own), f"{ratios[-1]:.1f}x"
        print_row([name, f"{len(R):,}", gamma or "", *times])
    print_means(ratios)


if __name__ == "__main__":
    main(sys.argv[1:] or list(JOBS))
