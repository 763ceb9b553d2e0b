"""`solve` against the fastest setting of any peer: time to an error of 1e-6.

Usage: discounted.py [FAMILY ...]. Each setting runs in a child process, which is stopped once it is
slower than the best so far. A peer's time counts only if its answer is right.
"""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import mdpsolver
import numpy as np
from families import FAMILIES, Problem
from quantecon.markov import DiscreteDP
from timing import duration, print_means, print_row, timed

import tabmdp

TOLERANCE = 1e-6
LONGEST_SECONDS = 120

Run = Callable[[], Any]  # returns the utilities


def quantecon(problem: Problem) -> Iterator[tuple[str, Run]]:
    P, R, gamma = problem
    states, actions = R.shape
    if P.nnz > P.shape[0] * states / 2:
        model = DiscreteDP(R, P.toarray().reshape(states, actions, states), gamma)
    else:
        model = DiscreteDP(R.ravel(), P, gamma, *np.divmod(np.arange(R.size), actions))
    model.solve("mpi", max_iter=1, k=1)  # compiles

    def run(method: str, **settings: int) -> Any:
        # Its answer is within epsilon / 2.
        return model.solve(method, epsilon=2 * TOLERANCE, max_iter=10**6, **settings).v

    for k in (100, 20, 5) if gamma > 0.995 else (20, 5, 100):
        yield f"QuantEcon mpi, k={k}", partial(run, "mpi", k=k)
    yield "QuantEcon pi", partial(run, "pi")


def mdpsolver_settings(problem: Problem) -> Iterator[tuple[str, Run]]:
    P, R, gamma = problem
    bounds, actions = P.indptr.tolist(), R.shape[1]

    def nested(values: Any) -> list[Any]:
        flat = values.tolist()
        rows = [flat[bounds[row] : bounds[row + 1]] for row in range(R.size)]
        return [rows[first : first + actions] for first in range(0, R.size, actions)]

    model = mdpsolver.model()
    tables = {"tranMatProbs": nested(P.data), "tranMatColumns": nested(P.indices)}
    model.mdp(discount=gamma, rewards=R.tolist(), **tables)

    def run(**settings: Any) -> Any:
        model.solve(algorithm="mpi", tolerance=TOLERANCE, **settings)
        return model.getValueVector()

    yield "mdpsolver mpi", partial(run, update="standard", parallel=True)
    yield "mdpsolver mpi, Gauss-Seidel", partial(run, update="gs", parallel=False)


def race(run: Run, limit: float, repeat: bool) -> tuple[float, Any] | None:
    """The time and the utilities, unless the first run takes longer than the limit."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def child() -> None:
        first = timed(run, most=1)
        writer.send(None)
        again = timed(run, seconds=0.5)[0] if repeat and first[0] < 1 else first[0]
        writer.send((min(first[0], again), first[1]))

    process = context.Process(target=child)
    process.start()
    finished = reader.poll(1.2 * limit + 0.3) and reader.recv() is None
    outcome = reader.recv() if finished else None
    process.kill()
    process.join()
    return outcome


def fastest_peer(problem: Problem, truth: Any) -> tuple[float, str]:
    best = LONGEST_SECONDS, "none in time"
    # mdpsolver starts from its last answer, so only its first run counts.
    for peer, repeat in ((quantecon, True), (mdpsolver_settings, False)):
        for name, run in peer(problem):
            outcome = race(run, best[0], repeat)
            if outcome and np.abs(outcome[1] - truth).max() <= 3 * TOLERANCE:
                best = min(best, (outcome[0], name))
    return best


def check(problem: Problem, result: tabmdp.Result) -> None:
    """By SciPy alone: the Bellman residual of the answer encloses the optimum."""
    P, R, gamma = problem
    values = np.array(result.utilities)
    residual = (R + gamma * (P @ values).reshape(R.shape)).max(1) - values
    assert result.error_bound <= TOLERANCE
    assert np.abs(residual).max() / (1 - gamma) <= 1.1 * TOLERANCE


def main(names: list[str]) -> None:
    titles = ["Family", "States", "Fastest peer", "Its time", "solve", "Ratio", "With from_arrays"]
    print_row(titles, header=True)
    ratios = []
    for name in names:
        P, R, gamma = problem = FAMILIES[name]()
        building, mdp = timed(partial(tabmdp.from_arrays, P, R, layout="state,action,next"))
        ours, result = timed(partial(tabmdp.solve, mdp, gamma, TOLERANCE, "accel"), seconds=2)
        check(problem, result)
        theirs, peer = fastest_peer(problem, np.array(result.utilities))
        ratios.append(theirs / ours)
        shares = [f"{theirs / seconds:.1f}x" for seconds in (ours, ours + building)]
        print_row([name, f"{len(R):,}", peer, duration(theirs), duration(ours), *shares])
    print_means(ratios)


if __name__ == "__main__":
    main(sys.argv[1:] or list(FAMILIES))
