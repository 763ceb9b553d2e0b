"""The test of `policy_iteration`: any action that ties for best, within what ε allows, is right."""

from collections.abc import Sequence

from ..pure.utilities import calc_eu
from .arithmetic import expectation, is_close, number, vector
from .lookahead import POSITION
from .running import Call, Outcome, Program
from .specimens import World, all_worlds, optimum, worth
from .verdicts import Failure

EPSILON = 1e-6
GAMMAS = (0.9, 0.5)
NEAR_TIE = 1e-3  # covers an evaluation's error, 2ε/(1−γ)², and a margin against rounding
ENDLESS = (
    "a policy iteration that never ends has its loop test inverted, or does not reset "
    "`unchanged`, or counts a tie as a change (>= for >), or does not store the better action"
)


def check_policy_iteration(program: Program) -> None:
    for world in all_worlds():
        starts = dict.fromkeys(tuple(world.policy(position)) for position in (0, -1))
        cases = [(gamma, start) for gamma in GAMMAS for start in starts]
        for gamma, start in cases[:1] if world.is_labs else cases:
            outcome = program.call(world, [Call(policy=start, epsilon=EPSILON, gamma=gamma)])
            if failure := outcome.trouble or _judge(world, gamma, start, outcome):
                failure.world = world
                failure.call = (
                    f"policy_iteration(p_mdp, epsilon={EPSILON:g}, gamma={gamma}, "
                    f"policy={vector(start)})"
                )
                if failure.kind == "hang":
                    failure.hints.append(ENDLESS)
                failure.hints = evaluation_hints(outcome, gamma) or failure.hints
                raise failure


def evaluation_hints(outcome: Outcome, gamma: float) -> list[str]:
    """What was wrong with the calls of `policy_evaluation`."""
    for epsilon, given, *_ in outcome.entries("evaluation")[:1]:
        if is_close(epsilon, gamma):
            return ["policy_evaluation takes epsilon first and then gamma; they were swapped"]
        if not is_close(given, gamma):
            return [f"policy_evaluation was given {number(given)} for gamma"]
    return []


def _judge(world: World, gamma: float, start: Sequence[int], outcome: Outcome) -> Failure | None:
    mdp, policy, truth = world.mdp, outcome.answers()[0].policy, optimum(world, gamma)
    best = {state: _best_actions(world, state, truth.utilities) for state in world.deciding}
    wrong = [state for state in world.deciding if policy[state] not in best[state]]
    if not wrong:
        return None

    rounds = len(outcome.entries("evaluation"))
    unavailable = [state for state in wrong if policy[state] not in mdp.actions(state)]
    if unavailable:
        state = unavailable[0]
        steps = [f"state {state} has only the actions {vector(mdp.actions(state))}"]
        hints = [POSITION] if policy[state] < len(mdp.actions(state)) else []
    else:
        feasible = tuple(policy[s] if mdp.actions(s) else 0 for s in mdp.states)
        utilities = worth(world, feasible, gamma)
        state = max(wrong, key=lambda s: policy[s] not in _best_actions(world, s, utilities))
        better = _best_actions(world, state, utilities)[0]
        steps = [
            f"the policy that was returned is worth U = {vector(utilities)}, and then:",
            expectation(mdp, state, utilities, policy[state]),
            expectation(mdp, state, utilities, better),
            f"so another round would switch state {state} to action {better}",
        ]
        if all(policy[s] == start[s] for s in world.deciding):
            hints = ["the policy is as it was: is the loop's test, or the comparison, inverted?"]
        elif rounds == 1:
            hints = ["it stopped after one round, though the policy changed: is the test inverted?"]
        else:
            hints = ["it must go on until a round changes no state at all"] if rounds > 1 else []
    return Failure(
        "wrong answer",
        f"state {state} gets action {policy[state]}, not {' or '.join(map(str, best[state]))}",
        expected=_shown(world, truth.policy) + ", or a tied action",
        actual=_shown(world, policy),
        steps=steps,
        hints=hints,
    )


def _best_actions(world: World, state: int, utilities: Sequence[float]) -> list[int]:
    values = {a: calc_eu(world.mdp, state, utilities, a) for a in world.mdp.actions(state)}
    return [action for action, value in values.items() if value >= max(values.values()) - NEAR_TIE]


def _shown(world: World, policy: Sequence[int]) -> str:
    return vector(action if world.mdp.actions(s) else None for s, action in enumerate(policy))
