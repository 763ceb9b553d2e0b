"""The tests of `calc_eu` and `calc_meu`. Neither is judged on a state without actions."""

import random
from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from itertools import zip_longest

from ..pure import MDP
from ..pure.utilities import calc_eu
from .arithmetic import ROUNDING, expectation, is_close, number, vector, whole
from .specimens import World, small_worlds
from .verdicts import UNSET_ACTION, UNSET_VALUE, Call, Candidate, Failure, sole

INTEGERS = "a utility passed through an int, which drops the fraction; use double"
POSITION = (
    "a position in the state's list of actions was taken for the action; the action at position "
    "i is p_mdp->actions[state][i]"
)


def check_lookahead(candidate: Candidate, world: World) -> Failure | None:
    seeks_best = candidate.subject == "calc_meu"
    faults, rest = (_meu_faults, "&meu, &action") if seeks_best else (_eu_faults, "action={}")

    def diagnose() -> list[str]:
        fits = []
        for other in small_worlds():
            if (outcome := candidate.call(other, calls := _calls(candidate, other))).trouble:
                return []
            fits += [faults(other.mdp, *pair) for pair in zip(calls, outcome.answers, strict=True)]
        return sole(hint for hint in fits[0] if all(fit[hint] for fit in fits))

    if seeks_best and world.name == "only-action-1":
        values = [a.value for a in candidate.call(world, [Call([1.0, 1.0], state=0)]).answers]
        remark = "without actions its meu is not 0, so callers must skip terminals and walls"
        candidate.remark(remark, values != [0] and candidate.rubbishes[1:])
    outcome = candidate.call(world, calls := _calls(candidate, world))
    for call, answer in zip_longest(calls, outcome.answers):
        if failure := _judge(world.mdp, call, answer, seeks_best) if answer else outcome.trouble:
            arguments = f"state={call.state}, utilities={vector(call.utilities)}"
            failure.call = f"{candidate.subject}(p_mdp, {arguments}, {rest.format(call.action)})"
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


def _judge(mdp: MDP, call: Call, answer: Call, seeks_best: bool) -> Failure | None:
    actions = mdp.actions(call.state) if seeks_best else [call.action]
    value, best = _best(mdp, call, actions)
    if (has_value := _is(answer.value, value, call)) and (answer.action in best or not seeks_best):
        return None
    expected, actual = number(value), number(answer.value).replace(number(UNSET_VALUE), "not set")
    if seeks_best:
        expected = f"meu {expected}, action {' or '.join(map(str, best))}"
        actual = f"meu {actual}, action {answer.action}".replace(str(UNSET_ACTION), "not set")
    steps = [expectation(mdp, call.state, call.utilities, action) for action in actions]
    summary = "the action is not the best one" if has_value else "the value is wrong"
    return Failure("wrong answer", summary, expected=expected, actual=actual, steps=steps)


def _eu_faults(mdp: MDP, call: Call, answer: Call) -> dict[str, bool]:
    state, utilities, action = call.state, call.utilities, call.action
    terms = {s: p * utilities[s] for p, s in mdp.transitions(state, action)}
    total, sources = sum(terms.values()), [s for s in mdp.states if action in mdp.actions(s)]
    into = (p * utilities[s] for s in sources for p, t in mdp.transitions(s, action) if t == state)
    faults = {
        INTEGERS: [whole(total), reduce(lambda a, b: whole(a + b), terms.values(), 0.0)],
        "transitionProb is indexed [next][state][action]": [sum(into)],
        "each probability weighs the successor's utility, not this state's": [utilities[state]],
        "the reward does not belong in an expected utility": [total + mdp.reward(state)],
        "the sum leaves out the first state": [total - terms.get(0, 0)],
        "the sum leaves out the last state": [total - terms.get(mdp.num_states - 1, 0)],
    }
    return {hint: any(_is(answer.value, v, call) for v in got) for hint, got in faults.items()}


def _meu_faults(mdp: MDP, call: Call, answer: Call) -> dict[str, bool]:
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
        "the comparison keeps the smaller": gives(min(_best(mdp, call, [a])[0] for a in listed)),
    }  # fmt: skip


def _best(mdp: MDP, call: Call, actions: Iterable[int]) -> tuple[float, list[int]]:
    """The probabilities of an action that the state lacks are all 0."""
    has, state = mdp.actions(call.state), call.state
    values = {a: calc_eu(mdp, state, call.utilities, a) if a in has else 0.0 for a in actions}
    return (most := max(values.values())), [a for a, eu in values.items() if _is(eu, most, call)]


def _is(actual: float, expected: float, call: Call) -> bool:
    """Rounding grows with a sum's terms, even where they cancel."""
    return is_close(actual, expected, ROUNDING / 4 * max(map(abs, call.utilities)))
