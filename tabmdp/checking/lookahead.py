"""The tests of `calc_eu` and `calc_meu`. Neither is judged on a state without actions."""

import random
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import zip_longest

from ..pure import MDP
from ..pure.utilities import calc_eu
from .arithmetic import ROUNDING, expectation, is_close, number, vector, whole
from .calls import UNSET_ACTION, UNSET_VALUE, Call, Candidate, Returned
from .specimens import World, small_worlds
from .verdicts import Failure, sole

INTEGERS = "a utility passed through an int, which drops the fraction; use double"
POSITION = (
    "a position in the state's list of actions was taken for the action; the action at position "
    "i is p_mdp->actions[state][i]"
)
Judge = Callable[[MDP, Call, Returned], Failure | None]
Fits = Callable[[MDP, Call, Returned], dict[str, bool]]  # whether each known fault answers so


def check_calc_eu(candidate: Candidate, world: World) -> Failure | None:
    return _check(candidate, world, _judge_eu, _eu_faults, "action={0.action}")


def check_calc_meu(candidate: Candidate, world: World) -> Failure | None:
    if world.name == "only-action-1":
        answers = candidate.call(world, [Call([1.0, 1.0], state=0)]).answers
        remark = "without actions its meu is not 0, so callers must skip terminals and walls"
        candidate.remark(remark, not answers or answers[0].value != 0)
    return _check(candidate, world, _judge_meu, _meu_faults, "&meu, &action")


def _check(
    candidate: Candidate, world: World, judge: Judge, faults: Fits, rest: str
) -> Failure | None:
    def diagnose() -> list[str]:
        fits = []
        for other in small_worlds():
            if (outcome := candidate.call(other, calls := _calls(candidate, other))).trouble:
                return []
            fits += [faults(other.mdp, *pair) for pair in zip(calls, outcome.answers, strict=True)]
        return sole(hint for hint in fits[0] if all(fit[hint] for fit in fits))

    outcome = candidate.call(world, calls := _calls(candidate, world))
    for call, answer in zip_longest(calls, outcome.answers):
        if failure := judge(world.mdp, call, answer) if answer else outcome.trouble:
            arguments = f"state={call.state}, utilities={vector(call.utilities)}"
            failure.call = f"{candidate.subject}(p_mdp, {arguments}, {rest.format(call)})"
            failure.diagnose = None if world.is_labs else diagnose
            return failure
    return None


def _calls(candidate: Candidate, world: World) -> list[Call]:
    return [
        Call(utilities, state=state, action=action)
        for utilities in list(_utility_vectors(world.mdp.num_states))[:: 4 if world.is_labs else 1]
        for state in world.deciding
        for action in (world.mdp.actions(state) if "_eu" in candidate.subject else [UNSET_ACTION])
    ]


def _utility_vectors(count: int) -> Iterator[list[float]]:
    """Positive, negative and mixed, each both ways round; all tied; nearly tied; and very low."""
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
    if _is(answer.value, expected := _eu(mdp, call, call.action), call):
        return None
    return Failure(
        "wrong answer",
        "the expected utility is wrong",
        expected=number(expected),
        actual=number(answer.value),
        steps=[expectation(mdp, call.state, call.utilities, call.action)],
    )


def _eu_faults(mdp: MDP, call: Call, answer: Returned) -> dict[str, bool]:
    state, utilities, action = call.state, call.utilities, call.action
    terms = {s: p * utilities[s] for p, s in mdp.transitions(state, action)}
    total, running = sum(terms.values()), 0.0
    for term in terms.values():
        running = whole(running + term)
    backwards = sum(
        chance * utilities[other]
        for other in mdp.states
        for chance, to in (mdp.transitions(other, action) if action in mdp.actions(other) else ())
        if to == state
    )
    faults = {
        INTEGERS: [whole(total), running, sum(map(whole, terms.values()))],
        "transitionProb is indexed [next][state][action]": [backwards],
        "each probability weighs the successor's utility, not this state's": [utilities[state]],
        "the reward does not belong in an expected utility": [total + mdp.reward(state)],
        "the sum leaves out the first state": [total - terms.get(0, 0)],
        "the sum leaves out the last state": [total - terms.get(mdp.num_states - 1, 0)],
        "only the last state's term is kept; add the terms up": [terms.get(mdp.num_states - 1, 0)],
    }
    return {hint: any(_is(answer.value, v, call) for v in got) for hint, got in faults.items()}


def _judge_meu(mdp: MDP, call: Call, answer: Returned) -> Failure | None:
    meu, best = _best(mdp, call, actions := mdp.actions(call.state))
    if (has_value := _is(answer.value, meu, call)) and answer.action in best:
        return None
    shown_value = "not set" if answer.value == UNSET_VALUE else number(answer.value)
    shown_action = "not set" if answer.action == UNSET_ACTION else answer.action
    return Failure(
        "wrong answer",
        "the action is not the best one" if has_value else "the maximum is wrong",
        expected=f"meu {number(meu)}, action {' or '.join(map(str, best))}",
        actual=f"meu {shown_value}, action {shown_action}",
        steps=[expectation(mdp, call.state, call.utilities, action) for action in actions],
    )


def _meu_faults(mdp: MDP, call: Call, answer: Returned) -> dict[str, bool]:
    def gives(value: float, actions: Collection[int] | None = None) -> bool:
        return _is(answer.value, value, call) and (actions is None or answer.action in actions)

    listed = list(mdp.actions(call.state))
    meu, best = _best(mdp, call, listed)
    is_right, by_position = gives(meu, best), _best(mdp, call, range(len(listed)))
    return {
        POSITION: gives(meu, [listed.index(a) for a in best]) or gives(by_position[0]),
        "every action is tried, even one that the state lacks; try those in p_mdp->actions[state]":
            gives(*_best(mdp, call, range(mdp.num_actions))),
        "action 0 is used as a default, but a state may lack it; start from actions[state][0]":
            any(gives(*_best(mdp, call, [0, *rest])) for rest in (listed, listed[1:]))
            or (gives(meu, [0]) if best[0] == listed[0] else is_right),
        "*action is never set when the first action is the best":
            is_right if best[0] != listed[0] else gives(meu, [UNSET_ACTION, *best[1:]]),
        "*action is never set": gives(meu, [UNSET_ACTION]),
        "*action follows every action, not only the better ones": gives(meu, listed[-1:]),
        "*meu is never set, or is compared with before it is set": answer.value == UNSET_VALUE,
        "the maximum started at 0 (or at DBL_MIN, which is positive), but utilities can be "
        "negative; start from the first action's": is_right if meu > 0 else gives(0),
        **{
            f"the maximum started at {floor}, but utilities can be lower; start from the first "
            "action's": is_right if meu > floor else gives(floor)
            for floor in (-1, -2, -5, -10, -99, -100)
        },
        INTEGERS: gives(whole(meu)),
        "the comparison keeps the smaller": gives(min(_eu(mdp, call, a) for a in listed)),
        "the last action is skipped": not listed[1:] or gives(*_best(mdp, call, listed[:-1])),
        "the first action is skipped": not listed[1:] or gives(*_best(mdp, call, listed[1:])),
    }  # fmt: skip


def _eu(mdp: MDP, call: Call, action: int) -> float:
    """The probabilities of an action that the state lacks are all 0."""
    is_available = action in mdp.actions(call.state)
    return calc_eu(mdp, call.state, call.utilities, action) if is_available else 0.0


def _best(mdp: MDP, call: Call, actions: Iterable[int]) -> tuple[float, list[int]]:
    values = {action: _eu(mdp, call, action) for action in actions}
    most = max(values.values())
    return most, [action for action, value in values.items() if _is(value, most, call)]


def _is(actual: float, expected: float, call: Call) -> bool:
    """Rounding grows with a sum's terms, even where they cancel."""
    return is_close(actual, expected, ROUNDING / 4 * max(map(abs, call.utilities)))
