"""The proof for γ < 1. One Jacobi sweep from any v encloses the optimum (MacQueen, 1966):

    Tv + γ/(1−γ)·min(Tv − v)  ≤  v*  ≤  Tv + γ/(1−γ)·max(Tv − v)

It needs only that T is monotone and turns v + c into Tv + γc, so it holds under the adversary too.
States without actions never move, and count as Tv − v = 0.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..pure import ModelError
from ..pure.convergence import OVERFLOW
from ..pure.ties import TIE
from .interface import Problem, Solution, Survey, Sweep
from .rounding import noise, relative_noise, terms
from .stopping import ROUGH_FLOOR, Goal, Watch

ROUNDING = "Rounding allows no better at this gamma and size of utilities."


class Enclosure(NamedTuple):
    """v* is within `bound` of Tv + shift; `rounding` is the part of that which no sweep removes."""

    shift: float
    bound: float
    rounding: float


def enclose(survey: Survey, sweep: Sweep, gamma: float) -> Enclosure:
    horizon = 1 / (1 - gamma - gamma * survey.drift)
    low, high = (min(sweep.low, 0), max(sweep.high, 0)) if sweep.fixed else (sweep.low, sweep.high)
    low, high = gamma * low / (1 - gamma), gamma * high / (1 - gamma)
    # Beside fixed states a shift would bias their neighbours, which are the most exact of all.
    shift = 0.0 if sweep.fixed else (low + high) / 2
    rounding = horizon * (noise(survey, sweep) + relative_noise(survey) * max(-low, high))
    return Enclosure(shift, max(high - shift, shift - low) + rounding, rounding)


def solve_discounted(
    problem: Problem, gamma: float, goal: Goal, start: Sequence[float] | None
) -> Solution:
    """A policy greedy for v, up to a window w, loses at most  4·bound + w/(1−γ)."""
    survey = problem.survey
    if relative_noise(survey) > (1 - gamma) / 100:
        raise goal.missed(math.inf, f"gamma {gamma!r} is within rounding of 1; use 1 itself.")
    watch, window, best = Watch(goal, survey), 0.0, math.inf
    with problem.iterate(gamma) as iterate:
        if start is not None:
            iterate.set_values(start)
        while True:
            before = iterate.values() if watch.polish else None
            sweep = iterate.sweep()
            shift, bound, rounding = enclose(survey, sweep, gamma)
            bound += window / (1 - gamma) / 4
            if not bound < math.inf:
                raise ModelError(OVERFLOW)
            best, floor = min(best, bound), 3 * rounding
            allowed = goal.allowed(floor)
            goal.report(bound, iterate)

            # A v that is off by a constant has a floor of its own, which may be far too high.
            centred = abs(shift) <= max(sweep.size / 100, bound)
            exhausted = watch.exhausted(bound, floor, sweep, enough=bound <= allowed)
            if exhausted and centred and bound <= ROUGH_FLOOR * floor:
                allowed = goal.allowed(bound)
            proved = bound <= (allowed if centred else goal.allowed(0))
            if proved and (exhausted or not watch.polish):
                break
            if bound <= ROUGH_FLOOR * floor and not centred:
                iterate.shift(shift)
                watch = Watch(goal, survey)
            elif exhausted:
                rounded = bound <= ROUGH_FLOOR * floor
                raise goal.missed(best, ROUNDING if rounded else "It stopped improving.")
            aim = rounding if watch.polish else allowed
            window = min((1 - gamma) * aim / 4, TIE * sweep.size)
            iterate.set_terms(0.0, window)
            iterate.improve(sweep, aim / bound)

        iterate.shift(shift)
        values = iterate.values()
        if before is None:
            policy = iterate.policy()
        else:
            window = min((1 - gamma) * (allowed - bound), 2 * TIE * terms(survey, sweep))
            policy = problem.greedy(before, gamma, window)
            bound = min(bound + window / (1 - gamma) / 4, allowed)
    return Solution(values.tolist(), policy, bound)  # the list is large, so it waits until here
