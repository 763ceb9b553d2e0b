"""A fixed number of steps, by backward induction:  U_t = backup(U_{t+1}),  from U_T = final."""

import math
from collections.abc import Sequence

from ..arguments import check_model
from ..backends import choose
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_count, check_gamma
from ..pure.guards.stalls import OVERFLOW
from ..results.horizon import HorizonResult
from ..results.optimal import SMALL
from . import problem_of
from .rounding import terms
from .stopping import Goal, Progress

MAX_HORIZON = 1_000_000
MAX_VALUES = 50_000_000  # states times stages; each takes about 40 bytes


def solve_horizon(
    mdp: MDP,
    horizon: int,
    *,
    gamma: float | None = None,
    final: Sequence[float] | None = None,
    backend: str = "auto",
    threads: int | None = None,
    progress: Progress | None = None,
) -> HorizonResult:
    """The best expected reward over `horizon` steps, exact but for rounding.

    `final` is what each state is worth once the steps are used up; 0 by default. γ defaults to the
    world's usual one, or else to 1. `progress(stages, 0.0)` tells how many are done.
    """
    check_model(mdp)
    horizon, backend = check_count("the horizon", horizon, 1), choose(backend).name
    gamma = check_gamma(next(each for each in (gamma, mdp.gamma, 1.0) if each is not None))
    if horizon > (most := min(MAX_HORIZON, max(MAX_VALUES // mdp.num_states, 1))):
        raise ModelError(
            f"a policy for each of {horizon:,} stages is too much to keep; with "
            f"{mdp.num_states:,} states the limit is {most:,}. Use solve for so long a run"
        )
    problem, goal = problem_of(mdp, backend, threads), Goal(None, progress, mdp.num_states)
    # The textbook's loop takes the last stage, in which an end may be worth other than its reward.
    # It takes all of a small model's, whose sweeps are too short for the engine to gain.
    stages = horizon if problem.survey.transitions <= SMALL and not progress else 1
    induction = choose(backend).textbook.backward_induction
    later, last = induction(mdp, gamma=gamma, horizon=stages, final=final)
    utilities, policies = list[Sequence[float]](later[::-1]), list[Sequence[int]](last[::-1])
    with problem.iterate(gamma) as iterate:
        iterate.set_values(utilities[-1])
        while len(policies) < horizon:
            goal.report(None, 0.0)
            if not (sweep := iterate.sweep()).size < math.inf:
                raise ModelError(OVERFLOW)
            iterate.break_ties(terms(problem.survey, sweep), math.inf)
            utilities.append(iterate.values())
            policies.append(problem.actions(iterate.policy()))
    goal.report(None, 0.0)
    return HorizonResult(mdp, gamma, horizon, utilities[::-1], policies[::-1], backend)
