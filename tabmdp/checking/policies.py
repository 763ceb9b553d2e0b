"""The test of `policy_iteration`: any action that ties for best, within what ε allows, is right."""

import re
from collections.abc import Sequence

from ..pure.utilities import calc_eu
from .arithmetic import expectation, is_close, number, vector
from .calls import Call, Candidate, Outcome
from .specimens import World, optimum, small_worlds, worth
from .verdicts import Failure, sole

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
            if failure.kind == "hang" and _has_settled(world, outcome):
                failure.steps = ["the policy no longer changes, but the rounds go on"]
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
    if not world.is_labs:
        ends = [s for s, *_ in outcome.entries("lookahead") if world.mdp.is_terminal(int(s))]
        candidate.remark("it seeks an action for terminal states, which the handout forbids", ends)


def _judge(world: World, gamma: float, policy: Sequence[int]) -> Failure | None:
    mdp, truth = world.mdp, optimum(world, gamma)
    best = {state: best_actions(world, state, truth.utilities) for state in world.deciding}
    if not (wrong := [state for state in world.deciding if policy[state] not in best[state]]):
        return None
    if unavailable := [state for state in wrong if policy[state] not in mdp.actions(state)]:
        state = unavailable[0]
        steps = [f"state {state} has only the actions {vector(mdp.actions(state))}"]
    else:
        feasible = tuple(policy[s] if mdp.actions(s) else 0 for s in mdp.states)
        utilities = worth(world, feasible, gamma)
        state = max(wrong, key=lambda s: policy[s] not in best_actions(world, s, utilities))
        better = max(mdp.actions(state), key=lambda a: calc_eu(mdp, state, utilities, a))
        steps = [
            f"the policy that was returned is worth U = {vector(utilities)}, and then:",
            expectation(mdp, state, utilities, policy[state]),
            expectation(mdp, state, utilities, better),
            f"so another round would switch state {state} to action {better}",
        ]
    return Failure(
        "wrong answer",
        f"state {state} gets action {policy[state]}, not {' or '.join(map(str, best[state]))}",
        expected=vector(_choices(world, truth.policy)) + ", or a tied action",
        actual=vector(_choices(world, policy)),
        steps=steps,
    )


def _hints(candidate: Candidate, world: World, start: Sequence[int], gamma: float) -> list[str]:
    """From how it ends on the failed call, from a wrong first policy, and from the right one."""

    def run(world: World, start: Sequence[int], gamma: float) -> str:
        outcome = candidate.call(world, [Call(policy=start, epsilon=EPSILON, gamma=gamma)])
        if outcome.trouble:
            return "spins" if _has_settled(world, outcome) else "other"
        found, tried = _choices(world, outcome.answers[0].policy), _evaluated(world, outcome)
        if found == _choices(world, start):
            return "stays"
        return "early" if tried and found != tried[-1] else "ends"

    simple = next(world for world in small_worlds() if world.name == "two-ways")
    ends = run(simple, [0, 0], 0.9), run(simple, [1, 0], 0.9)
    if "spins" not in ends:
        ends += (run(world, start, gamma),)  # type: ignore[assignment]
    fits = {
        "the loop's test is inverted: it goes on only while the policy is unchanged":
            ends == ("early", "spins"),
        "once the policy has changed the loop never ends: reset the flag in every round":
            ends == ("spins", "stays"),
        "it counts a tie as a change; compare with >, not >=":
            ends == ("spins", "spins") and WEAK_TEST.search(candidate.code),
        "the policy is never changed": set(ends) == {"stays"},
        "it stops although its last round changed the policy; go on until one changes no state":
            ends[2:] == ("early",),
    }  # fmt: skip
    return sole(hint for hint, fit in fits.items() if fit)


def _has_settled(world: World, outcome: Outcome) -> bool:
    """Whether the last rounds that were seen had one policy, and the best for their U."""
    tried, states = _evaluated(world, outcome), world.mdp.num_states
    if not tried[9:] or tried[-1] != tried[-2]:
        return False
    utilities = outcome.entries("evaluation")[-1][2 : 2 + states]
    return all(tried[-1][s] in best_actions(world, s, utilities) for s in world.deciding)


def _evaluated(world: World, outcome: Outcome) -> list[list[float | None]]:
    return [_choices(world, e[-world.mdp.num_states :]) for e in outcome.entries("evaluation")]


def _choices(world: World, policy: Sequence[float]) -> list[float | None]:
    return [action if world.mdp.actions(s) else None for s, action in enumerate(policy)]
