"""One function's examination: the smallest world that it fails on, how much that matters, why."""

from collections.abc import Callable, Iterable

from .agents import check_agent
from .calls import Candidate
from .lookahead import check_calc_eu, check_calc_meu
from .policies import check_policy_iteration
from .specimens import World, all_worlds, lab_worlds
from .sweeps import check_sweeps
from .verdicts import Failure

TESTS: dict[str, Callable[[Candidate, World], Failure | None]] = {
    "calc_eu": check_calc_eu,
    "calc_meu": check_calc_meu,
    "policy_evaluation": check_sweeps,
    "value_iteration": check_sweeps,
    "policy_iteration": check_policy_iteration,
    **dict.fromkeys(("adp", "td", "qlearn"), check_agent),
}
SAMPLE = ("two-ways", "random-1", "4x3")  # the worlds for each further kind of rubbish
UNSET = "it reads a variable, or memory from malloc, before setting it: other rubbish there passes"


def first_failure(candidate: Candidate, worlds: Iterable[World]) -> Failure | None:
    for world in worlds:
        if failure := TESTS[candidate.subject](candidate, world):
            failure.world = world
            return failure
    return None


def examine(candidate: Candidate) -> Failure | None:
    usual, *others = candidate.rubbishes
    failure = first_failure(candidate, all_worlds())
    sample = [w for w in all_worlds() if w.name in SAMPLE or (failure and w is failure.world)]
    found = {usual: failure}
    for candidate.rubbish in others[: 1 if failure and failure.kind == "hang" else None]:
        found[candidate.rubbish] = first_failure(candidate, sample)
    failing = {rubbish: each for rubbish, each in found.items() if each}
    if not failing:
        candidate.rubbish = usual
        return None

    candidate.rubbish, failure = next(iter(failing.items()))
    is_on_labs = any(each.world in lab_worlds() for each in failing.values())
    if not is_on_labs and not first_failure(candidate, lab_worlds()):
        failure.scope = "edge"
    if len(failing) < len(found):
        failure.hints = [UNSET]
    elif failure.diagnose:
        candidate.rubbish = 0  # so that a harmless first guess does not disguise a known fault
        failure.hints = failure.diagnose()
    candidate.rubbish = usual
    return failure
