"""`solve` and `evaluate`: iterate by whatever is fastest, then prove how close that came."""

import math
import os
import warnings
from collections.abc import Sequence
from functools import partial
from numbers import Real

from ..arguments import check_model
from ..backends import choose, why_no_accel
from ..files import FilePath
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_count, check_gamma, one_per_state
from ..results.optimal import SMALL
from ..results.result import Result
from .bracket import Unprovable
from .checkpoints import CHECKPOINT_SECONDS, Checkpoint, Identity
from .exact import solve_exactly
from .interface import Problem
from .plain import PlainProblem
from .solutions import check_tolerance, optimum_of, utilities_of
from .stopping import Goal, Progress


def solve(
    mdp: MDP,
    gamma: float | None = None,
    tolerance: float | None = None,
    backend: str = "auto",
    threads: int | None = None,
    utilities: Sequence[float] | None = None,
    progress: Progress | None = None,
    checkpoint: FilePath | None = None,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
) -> Result:
    """`tabmdp.solve`, in this process alone."""
    gamma, start = discount(mdp, gamma), guess(mdp, utilities)
    goal, problem = Goal(tolerance, progress, mdp.num_states), problem_of(mdp, backend, threads)
    if checkpoint is not None:
        identity = Identity(mdp.num_states, mdp.num_pairs, gamma, mdp.rho)
        goal.checkpoint = file = Checkpoint(checkpoint, checkpoint_seconds, identity)
        start = file.read(mdp.states) or start
    try:
        utilities, policy, bounds, *_ = optimum_of(mdp, problem, gamma, goal, start)
    except Unprovable:
        utilities, bounds, policy = solve_exactly(mdp, gamma)
    check_tolerance(mdp, bounds, goal.tolerance)
    places = partial(_places, mdp, backend) if gamma == 1 else None
    return Result(mdp, gamma, utilities, policy, bounds, choose(backend).name, True, places)


def evaluate(
    mdp: MDP,
    policy: Sequence[int],
    gamma: float | None = None,
    tolerance: float | None = None,
    backend: str = "auto",
    threads: int | None = None,
    *,
    utilities: Sequence[float] | None = None,
    progress: Progress | None = None,
) -> Result:
    """The utilities of following a policy, with the same proof and settings as `solve`."""
    gamma, start = discount(mdp, gamma), guess(mdp, utilities)
    goal = Goal(tolerance, progress, mdp.num_states)
    problem, policy = problem_of(mdp, backend, threads).restricted(policy)
    try:
        utilities, _, bounds, _, _ = utilities_of(mdp, problem, gamma, goal, start)
    except Unprovable:
        utilities, bounds, _ = solve_exactly(mdp, gamma, policy)
    check_tolerance(mdp, bounds, goal.tolerance)
    return Result(mdp, gamma, utilities, policy, bounds, choose(backend).name, optimal=False)


def discount(mdp: MDP, gamma: float | None) -> float:
    """The given γ, or else the world's usual one."""
    check_model(mdp)
    if gamma is None and mdp.gamma is None:
        raise ModelError("this model has no usual discount; give gamma")
    return check_gamma(mdp.gamma if gamma is None else gamma)


def guess(mdp: MDP, utilities: Sequence[float | None] | None) -> list[float] | None:
    """A guess may have holes, as a result at γ = 1 or a learner's has: None, or ±inf."""
    if utilities is None:
        return None
    utilities = one_per_state(mdp, "the list of utilities", utilities)
    if not all(issubclass(kind, Real | None) for kind in set(map(type, utilities))):
        raise ModelError("the utilities to start from must be numbers")
    return [value if value is not None and math.isfinite(value) else 0.0 for value in utilities]


def problem_of(mdp: MDP, backend: str, threads: int | None) -> Problem:
    threads = cores() if threads is None else check_count("threads", threads, least=1)
    if choose(backend).compiled:
        from .fast import FastProblem

        return FastProblem(mdp, threads)
    problem = PlainProblem(mdp)
    if backend == "auto" and problem.survey.transitions > SMALL:
        message = f"solving in pure Python, which is very much slower, because {why_no_accel()}"
        warnings.warn(message, RuntimeWarning, stacklevel=4)
    return problem


def _places(mdp: MDP, backend: str) -> Sequence[int]:
    """A label for each state, shared by those that can be toured for free."""
    problem = problem_of(mdp, choose(backend).name, 1)
    return problem.reduced(problem.fates()).places


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
