"""The proof for γ = 1, where no sweep contracts.

Once `reduction` has taken out the infinite states and the free loops, every endless walk loses
without bound. Then any u with Tu ≤ u lies above the optimum, and any l with l < Tl lies below the
utilities of its greedy policy. Both are found by solving again with a small bonus, or a small
charge, on every step; the gap between them is about the bonus times the length of a walk.
"""

import math
from array import array
from collections.abc import Sequence

from ..optimal import SMALL
from ..pure import MDP, ModelError
from ..pure.convergence import OVERFLOW
from ..pure.fates import Fate
from ..pure.undiscounted import describe
from .gaining import steer_to_gains
from .interface import Iterate, Problem, Reduction, Solution, Survey, Vector
from .rounding import UNIT, noise
from .stopping import Goal, Watch

GUESSED_STEPS = 2**12  # of a walk; a wrong guess costs another pass
LONGEST_WALK = 1e10  # beyond it, a wide bracket is not put down to the size of the utilities
BONUS_PATIENCE = 100  # rounds; a bonus only adds to utilities that have settled already
UNPROVABLE = (
    "At gamma = 1 some policy's walks are too long, or their costs too small beside the "
    "utilities; try a gamma just below 1, such as 0.999999999."
)


def evaluate_undiscounted(
    mdp: MDP, problem: Problem, goal: Goal, start: Sequence[float] | None = None
) -> Solution:
    """The utilities, and a policy that loses at most 2·bound wherever they are finite."""
    fates = problem.fates()
    finite = (s for s, fate in enumerate(fates) if fate <= Fate.RESTING and not mdp.is_wall(s))
    if Fate.UNDECIDED in fates or next(finite, None) is None:
        raise ModelError(describe(mdp, fates) + ". Use a gamma below 1")
    if fates.count(Fate.FINITE) == len(fates):
        return _bracket(_Unreduced(problem), goal, start)
    return _bracket(problem.reduced(fates), goal, None if start is None else [*start, 0.0])


def solve_undiscounted(
    mdp: MDP, problem: Problem, goal: Goal, start: Sequence[float] | None
) -> Solution:
    solution = evaluate_undiscounted(mdp, problem, goal, start)
    if problem.survey.transitions <= SMALL:
        solution = _with_the_tie_rule(mdp, problem, goal, solution)
    if math.inf in solution.utilities:
        return solution._replace(policy=steer_to_gains(mdp, solution.utilities, solution.policy))
    return solution


def _with_the_tie_rule(mdp: MDP, problem: Problem, goal: Goal, solution: Solution) -> Solution:
    """Prefer the textbook's choice among tied actions, if that policy too can be proved."""
    # From a finite state, a move that can reach +∞ also risks −∞.
    values = array("d", [-math.inf if math.isinf(u) else u for u in solution.utilities])
    policy = problem.greedy(values, 1.0, math.inf)
    if policy == solution.policy:
        return solution
    try:
        followed = evaluate_undiscounted(mdp, problem.restricted(policy)[0], goal.aside())
    except ModelError:
        return solution
    pairs = zip(solution.utilities, followed.utilities, strict=True)
    shortfall = max(best - own for best, own in pairs if math.isfinite(best))
    bound = max(solution.error_bound, (shortfall + followed.error_bound) / 2)
    allowed = goal.allowed(solution.error_bound)
    return Solution(solution.utilities, policy, bound) if bound <= allowed else solution


def _bracket(reduction: Reduction, goal: Goal, start: Sequence[float] | None) -> Solution:
    problem, survey = reduction.problem, reduction.problem.survey
    wanted = 0.0 if survey.transitions <= SMALL else goal.allowed(0) / GUESSED_STEPS
    bound = math.inf
    with problem.iterate(1.0) as iterate:
        if start is not None:
            iterate.set_values(start)
        while True:
            least = 4 * _settle(iterate, survey, goal, 0.0, wanted / 2, bound)
            values, bonus = iterate.values(), max(wanted, least)
            _settle(iterate, survey, goal, -bonus, bonus, bound)
            below, policy = (
                problem.largest_excess(values, iterate.values()),
                reduction.policy(iterate),
            )
            iterate.set_values(values)
            _settle(iterate, survey, goal, bonus, bonus, bound)
            bound = max(below, problem.largest_excess(iterate.values(), values)) * (1 + 4 * UNIT)

            if bound <= goal.allowed(min(bound, least * LONGEST_WALK) if bonus == least else 0):
                return Solution(reduction.utilities(values), policy, bound)
            if bonus == least:
                raise goal.missed(bound, UNPROVABLE)
            wanted = bonus * goal.allowed(0) / bound / 2
            iterate.set_values(values)


def _settle(
    iterate: Iterate, survey: Survey, goal: Goal, bonus: float, slack: float, best: float
) -> float:
    """Iterate with the bonus until Tv − v is within the slack; return the noise of a sweep.

    With a bonus only one side matters, and a slack of |bonus| proves Tv < v, or v < Tv, without it.
    That carries over to the swept vector that is left, since the bonus exceeds its rounding.
    """
    watch = Watch(goal, survey)
    watch.patience = BONUS_PATIENCE if bonus else watch.patience
    iterate.set_terms(bonus, 0.0)
    while True:
        sweep = iterate.sweep()
        rounding = noise(survey, sweep)
        both = max(sweep.high, -sweep.low, 0) + rounding
        error = max(sweep.high if bonus >= 0 else 0, -sweep.low if bonus <= 0 else 0, 0) + rounding
        if not both < math.inf:
            raise ModelError(OVERFLOW)
        goal.report(best, iterate)
        exhausted = watch.exhausted(both, 3 * rounding, sweep)
        if error < slack or (exhausted and not bonus and error <= 100 * rounding):
            return rounding
        if exhausted:
            raise goal.missed(best, UNPROVABLE)
        iterate.improve(sweep, max(slack - rounding, rounding) / both)


class _Unreduced:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def utilities(self, values: Vector) -> list[float]:
        return values.tolist()

    def policy(self, iterate: Iterate) -> list[int]:
        return iterate.policy()
