"""The tests of `calc_eu` and `calc_meu`. Neither is judged on a state without actions."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, zip_longest

from ..pure import MDP
from ..pure.utilities import calc_eu as expected_utility
from .arithmetic import ROUNDING, expectation, is_close, number, vector, whole
from .running import UNSET_ACTION, UNSET_VALUE, Call, Program, Returned
from .specimens import World, all_worlds
from .verdicts import Failure

WITNESSES = 40  # failures that tell one fault from another
INTEGERS = "a utility passed through an int, which drops the fraction; use double"
POSITION = (
    "a position in the state's list of actions was taken for the action; the action at position "
    "i is p_mdp->actions[state][i]"
)


def check_calc_eu(program: Program) -> None:
    def calls(world: World, state: int, utilities: list[float]) -> list[Call]:
        return [Call(utilities, state=state, action=a) for a in world.mdp.actions(state)]

    _check(
        program,
        calls,
        _judge_eu,
        "calc_eu(p_mdp, state={0.state}, utilities={1}, action={0.action})",
    )


def check_calc_meu(program: Program) -> str | None:
    def calls(world: World, state: int, utilities: list[float]) -> list[Call]:
        return [Call(utilities, state=state)]

    _check(
        program, calls, _judge_meu, "calc_meu(p_mdp, state={0.state}, utilities={1}, &meu, &action)"
    )
    return _remark_on_no_actions(program)


def _remark_on_no_actions(program: Program) -> str | None:
    world = next(world for world in all_worlds() if not world.mdp.actions(0))
    answers = program.call(world, [Call([1.0] * world.mdp.num_states, state=0)]).answers()
    if answers and answers[0].value == 0:
        return None
    return "without actions its meu is not 0, so callers must skip terminals and walls"


def _check(
    program: Program,
    calls_at: Callable[[World, int, list[float]], list[Call]],
    judge: Callable[[MDP, Call, Returned], Failure | None],
    wording: str,
) -> None:
    def failures() -> Iterator[Failure]:
        for world in all_worlds():
            vectors = list(_utility_vectors(world))[:: 4 if world.is_labs else 1]
            calls = [c for u in vectors for s in world.deciding for c in calls_at(world, s, u)]
            outcome = program.call(world, calls)
            for call, answer in zip_longest(calls, outcome.answers()):
                if failure := judge(world.mdp, call, answer) if answer else outcome.trouble:
                    failure.world = world
                    failure.call = wording.format(call, vector(call.utilities))
                    yield failure
                if not answer:
                    return

    if found := list(islice(failures(), WITNESSES)):
        # Of the faults that fit the first failure, the likeliest fit the most others.
        fits = {hint: sum(hint in other.hints for other in found) for hint in found[0].hints}
        found[0].hints = [hint for hint, count in fits.items() if count == max(fits.values())]
        raise found[0]


def _utility_vectors(world: World) -> Iterator[list[float]]:
    """Positive, negative and mixed, each both ways round; all tied; and nearly tied."""
    count = world.mdp.num_states
    sizes = [1.25 + 1.5 * rank for rank in random.Random(count).sample(range(count), count)]
    lowest = -400 / max(sizes)  # 16x4's sealed cell is worth -400 at the handout's gamma
    for order in sizes, sizes[::-1]:
        yield order
        yield [-size for size in order]
        yield [size * (-1) ** state for state, size in enumerate(order)]
    yield [0.0] * count
    for order in sizes, sizes[::-1]:
        yield [0.5 + size / 1024 for size in order]
    yield [round(size * lowest, 2) for size in sizes]


def _judge_eu(mdp: MDP, call: Call, answer: Returned) -> Failure | None:
    state, utilities, action = call.state, call.utilities, call.action
    expected = expected_utility(mdp, state, utilities, action)
    if is_close(answer.value, expected, _slack(call)):
        return None
    row = mdp.transitions(state, action)
    backwards = [
        chance * utilities[other]
        for other in mdp.states
        if action in mdp.actions(other)
        for chance, successor in mdp.transitions(other, action)
        if successor == state
    ]
    faults = {
        INTEGERS: [whole(expected), sum(whole(p * utilities[s]) for p, s in row)],
        "transitionProb is indexed [next][state][action]": [sum(backwards)],
        "each probability weighs the successor's utility, not this state's": [utilities[state]],
        "the reward does not belong in an expected utility": [expected + mdp.reward(state)],
        "the sum leaves out the first or the last state": [
            sum(p * utilities[s] for p, s in row if s != end) for end in (0, mdp.num_states - 1)
        ],
    }
    hints = [hint for hint, values in faults.items() if _among(answer.value, values)]
    if action < len(listed := mdp.actions(state)) and is_close(
        answer.value, expected_utility(mdp, state, utilities, listed[action])
    ):
        hints.append("the argument is the action itself, not a position in p_mdp->actions[state]")
    return Failure(
        "wrong answer",
        "the expected utility is wrong",
        expected=number(expected),
        actual=number(answer.value),
        steps=[expectation(mdp, state, utilities, action)],
        hints=hints,
    )


def _judge_meu(mdp: MDP, call: Call, answer: Returned) -> Failure | None:
    state, utilities, slack = call.state, call.utilities, _slack(call)
    values = {a: expected_utility(mdp, state, utilities, a) for a in mdp.actions(state)}
    meu = max(values.values())
    best = [action for action, value in values.items() if is_close(value, meu, slack)]
    has_value = is_close(answer.value, meu, slack)
    if has_value and answer.action in best:
        return None
    shown_value = "not set" if answer.value == UNSET_VALUE else number(answer.value)
    shown_action = "not set" if answer.action == UNSET_ACTION else answer.action
    return Failure(
        "wrong answer",
        "the action is not the best one" if has_value else "the maximum is wrong",
        expected=f"meu {number(meu)}, action {' or '.join(map(str, best))}",
        actual=f"meu {shown_value}, action {shown_action}",
        steps=[expectation(mdp, state, utilities, action) for action in values],
        hints=_action_hints(values, best, answer) if has_value else _value_hints(values, answer),
    )


def _action_hints(values: dict[int, float], best: list[int], answer: Returned) -> list[str]:
    listed = list(values)
    fits = {
        POSITION: answer.action < len(listed) and listed[answer.action] in best,
        "action 0 was used as a default, but this state does not have it; start from "
        "p_mdp->actions[state][0]": answer.action == 0 and 0 not in listed,
        "*action is never set when the first action is the best": answer.action == UNSET_ACTION,
        "*action follows every action, not only the better ones": answer.action == listed[-1],
    }
    return [hint for hint, fit in fits.items() if fit]


def _value_hints(values: dict[int, float], answer: Returned) -> list[str]:
    found, listed, meu = answer.value, list(values), max(values.values())
    is_zero = meu < 0 and is_close(found, 0)
    by_position = [values.get(position, 0.0) for position in range(len(listed))]
    fits = {
        "*meu is never set, or is compared with before it is set": found == UNSET_VALUE,
        "the maximum started at 0 (or at DBL_MIN, which is positive), but utilities can be "
        "negative; start from the first action's": is_zero and listed[-1] < len(listed),
        "an action that this state does not have was tried, such as action 0 as a default; its "
        "probabilities are all 0": is_zero and listed[-1] >= len(listed),
        POSITION: is_close(found, max(by_position)),
        INTEGERS: meu != whole(meu) == found and not is_zero,
        f"the maximum started at {number(found)}, but utilities can be lower; start from the "
        "first action's": meu < found == whole(found) < 0 and found != whole(meu),
        "an action was skipped, or the comparison keeps the smaller": _among(
            found, values.values()
        ),
    }
    return [hint for hint, fit in fits.items() if fit]


def _slack(call: Call) -> float:
    """Rounding grows with a sum's terms, even where they cancel."""
    return ROUNDING / 4 * max(map(abs, call.utilities))


def _among(value: float, candidates: Iterable[float]) -> bool:
    return any(is_close(value, candidate) for candidate in candidates)
