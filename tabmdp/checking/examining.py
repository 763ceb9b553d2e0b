"""One function's examination: the smallest world that it fails on, how much that matters, why."""

from collections.abc import Callable, Iterable
from typing import Any

from .lookahead import check_lookahead
from .policies import check_policy_iteration
from .specimens import World, all_worlds, lab_worlds
from .sweeps import check_sweeps
from .verdicts import Candidate, Failure

Test = Callable[[Any, World], Failure | None]
TESTS: dict[str, Test] = {
    **dict.fromkeys(("calc_eu", "calc_meu"), check_lookahead),
    **dict.fromkeys(("policy_evaluation", "value_iteration"), check_sweeps),
    "policy_iteration": check_policy_iteration,
}
SAMPLE = ("two-ways", "random-1", "4x3")  # the worlds for each further kind of rubbish
UNSET = "it reads a variable, or memory from malloc, before setting it: other rubbish there passes"


def first_failure(candidate: Candidate, test: Test, worlds: Iterable[World]) -> Failure | None:
    for world in worlds:
        if failure := test(candidate, world):
            failure.world = world
            return failure
    return None


def examine(candidate: Candidate, test: Test) -> Failure | None:
    usual, *others = candidate.rubbishes
    found = {usual: (failure := first_failure(candidate, test, all_worlds()))}
    sample = [w for w in all_worlds() if w.name in SAMPLE or (failure and w is failure.world)]
    for candidate.rubbish in others[: 1 if failure and failure.kind == "hang" else None]:
        found[candidate.rubbish] = first_failure(candidate, test, sample)
    if failing := {rubbish: each for rubbish, each in found.items() if each}:
        candidate.rubbish, failure = next(iter(failing.items()))
        is_on_labs = any(each.world in lab_worlds() for each in failing.values())
        if not is_on_labs and not first_failure(candidate, test, lab_worlds()):
            failure.scope = "edge"
        candidate.rubbish = 0  # so that a harmless first guess does not disguise a known fault
        if len(failing) < len(found):
            failure.hints = [UNSET]
        elif failure.diagnose:
            failure.hints = failure.diagnose()
    candidate.rubbish = usual
    return failure
