"""The test of `policy_iteration`: any action that ties for best, within what ε allows, is right."""

import re
from collections.abc import Sequence

from ..pure.utilities import calc_eu
from .arithmetic import expectation, is_close, number, vector
from .specimens import World, small_worlds, solved
from .verdicts import Call, Candidate, Failure, Outcome, sole

EPSILON = 1e-6
GAMMAS = (0.9, 0.5, 0.99, 0.1)
NEAR_TIE = 1e-3  # covers an evaluation's error, ε/(1−γ), and a margin against rounding
WEAK_TEST = re.compile(r"eu\w*\s*[<>]=|[<>]=\s*\w*eu", re.I)


def check_policy_iteration(candidate: Candidate, world: World) -> Failure | None:
    gammas = (0.9,) if world.name == "16x4" else GAMMAS[::2] if world.is_labs else GAMMAS
    for turn, gamma in enumerate(gammas):
        start = world.policy(-(turn % 2))
        outcome = candidate.call(world, [Call(policy=start, epsilon=EPSILON, gamma=gamma)])
        _remark(candidate, world, outcome)
        if failure := outcome.trouble or _judge(world, gamma, outcome.answers[0].policy):
            arguments = f"epsilon={EPSILON:g}, gamma={gamma}, policy={vector(start)}"
            failure.call = f"policy_iteration(p_mdp, {arguments})"
            failure.hints = evaluation_hints(outcome, gamma)
            if not failure.hints and failure.kind in ("hang", "wrong answer"):
                failure.diagnose = lambda: _hints(candidate, world, start, gamma)  # noqa: B023
            return failure
    return None


def evaluation_hints(outcome: Outcome, gamma: float) -> list[str]:
    """What was wrong with the calls of `policy_evaluation`."""
    for epsilon, given, *_ in outcome.entries("evaluation")[:1]:
        if is_close(epsilon, gamma) and not is_close(given, gamma):
            return ["policy_evaluation takes epsilon first and then gamma; they were swapped"]
        if not is_close(given, gamma):
            return [f"policy_evaluation was given {number(given)} for gamma"]
    return []


def best_actions(world: World, state: int, utilities: Sequence[float]) -> list[int]:
    values = {a: calc_eu(world.mdp, state, utilities, a) for a in world.mdp.actions(state)}
    return [action for action, value in values.items() if value >= max(values.values()) - NEAR_TIE]


def _remark(candidate: Candidate, world: World, outcome: Outcome) -> None:
    """On the handout's demands."""
    for _, _, *first in outcome.entries("evaluation")[:1]:
        others = [s for s in world.open if not is_close(first[s], world.mdp.reward(s))]
        candidate.remark("U does not start at the rewards, as the handout asks", others)
    remark = "it seeks an action for terminal states, which the handout forbids"
    candidate.remark(remark, ["terminal"] in outcome.log)


def _judge(world: World, gamma: float, policy: Sequence[int]) -> Failure | None:
    mdp, truth = world.mdp, solved(world, gamma)
    best = {state: best_actions(world, state, truth.utilities) for state in world.deciding}
    if not (wrong := [state for state in world.deciding if policy[state] not in best[state]]):
        return None
    state = max(wrong, key=lambda s: policy[s] not in mdp.actions(s))
    steps = [f"state {state} has only the actions {vector(mdp.actions(state))}"]
    if policy[state] in mdp.actions(state):
        feasible = tuple(policy[s] if mdp.actions(s) else 0 for s in mdp.states)
        utilities = solved(world, gamma, feasible).utilities
        state = max(wrong, key=lambda s: policy[s] not in best_actions(world, s, utilities))
        better = max(mdp.actions(state), key=lambda a: calc_eu(mdp, state, utilities, a))
        steps = [f"the policy that was returned is worth U = {vector(utilities)}, and then:"]
        steps += [expectation(mdp, state, utilities, action) for action in (policy[state], better)]
        steps += [f"so another round would switch state {state} to action {better}"]
    summary = f"state {state} gets action {policy[state]}, not {' or '.join(map(str, best[state]))}"
    expected, actual = f"{_shown(world, truth.policy)}, or a tied action", _shown(world, policy)
    return Failure("wrong answer", summary, expected=expected, actual=actual, steps=steps)


def _hints(candidate: Candidate, world: World, start: Sequence[int], gamma: float) -> list[str]:
    """From how it ends from a wrong first policy, from the right one, and on the failed call."""

    def ending(world: World, start: Sequence[int], gamma: float) -> str:
        outcome = candidate.call(world, [Call(policy=start, epsilon=EPSILON, gamma=gamma)])
        tried = [_shown(world, e[-len(start) :]) for e in outcome.entries("evaluation")]
        if outcome.trouble:
            best = _shown(world, solved(world, gamma).policy)
            return "spins" if tried[9:] and tried[-2:] == [best, best] else "other"
        found = _shown(world, outcome.answers[0].policy)
        return "stays" if found == _shown(world, start) else "" if found in tried[-1:] else "early"

    simple = next(world for world in small_worlds() if world.name == "two-ways")
    ends = [ending(simple, [0, 0], 0.9), ending(simple, [1, 0], 0.9)]
    ends += [] if "spins" in ends else [ending(world, start, gamma)]
    if set(ends) == {"stays"}:
        ends += [ending(other, other.policy(0), 0.9) for other in small_worlds()]
    fits = {
        "the loop's test is inverted: it goes on only while the policy is unchanged":
            ends == ["early", "spins"],
        "once the policy has changed the loop never ends: reset the flag in every round":
            ends == ["spins", "stays"],
        "it counts a tie as a change; compare with >, not >=":
            ends == ["spins", "spins"] and WEAK_TEST.search(candidate.code),
        "the policy is never changed": set(ends) == {"stays"},
        "it stops although its last round changed the policy; go on until one changes no state":
            ends[2:] == ["early"] and candidate.rubbishes[1:],
    }  # fmt: skip
    return sole(hint for hint, fit in fits.items() if fit)


def _shown(world: World, policy: Sequence[float]) -> str:
    return vector((a if s in world.deciding else None for s, a in enumerate(policy)), len(policy))
