"""The tests of `policy_evaluation` and `value_iteration`. All that ε allows is right."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, product
from typing import NamedTuple

from ..pure.utilities import calc_eu
from .arithmetic import ROUNDING, is_close, number, vector, whole, worked_backup
from .lookahead import INTEGERS
from .running import Call, Outcome, Program
from .specimens import World, all_worlds, optimum, worth
from .verdicts import Failure

SETTINGS = ((0.9, 1e-3), (0.5, 1e-6), (0.96, 0.01))  # gamma and epsilon; a lab's world gets one
WITNESSES = 21  # tasks that tell one fault from another
NO_GAMMA = "gamma was left out of the update"
ENDLESS = (
    "a sweep loop that never ends has its test inverted, or does not reset delta to 0, or does "
    "not copy all of U' into U"
)


class Task(NamedTuple):
    """One call. It evaluates the call's policy if there is one, and otherwise finds the best."""

    world: World
    call: Call

    def choices(self, state: int) -> Sequence[int]:
        actions = self.world.mdp.actions(state)
        return [self.call.policy[state]] if actions and self.call.policy else actions

    def worked(self, state: int, utilities: Sequence[float]) -> tuple[float, list[str]]:
        return worked_backup(self.world.mdp, state, utilities, self.choices(state), self.call.gamma)

    @property
    def start(self) -> list[float]:
        return list(self.call.utilities) or [0.0] * self.world.mdp.num_states

    def truth(self) -> list[float]:
        if self.call.policy:
            return worth(self.world, tuple(self.call.policy), self.call.gamma)
        return optimum(self.world, self.call.gamma).utilities

    def wording(self) -> str:
        call = self.call
        rest = (
            f"p_mdp, epsilon={call.epsilon:g}, gamma={call.gamma}, utilities={vector(self.start)}"
        )
        if call.policy:
            return f"policy_evaluation(policy={vector(call.policy)}, {rest})"
        return f"value_iteration({rest})"

    def is_same(self, one: Sequence[float], other: Sequence[float]) -> bool:
        return all(is_close(one[state], other[state]) for state in self.world.open)

    @property
    def threshold(self) -> float:
        """The δ at which the sweeps may stop."""
        epsilon, gamma = self.call.epsilon, self.call.gamma
        return epsilon if self.call.policy else epsilon * (1 - gamma) / gamma


def check_value_iteration(program: Program) -> None:
    tasks = [
        Task(world, Call(epsilon=epsilon, gamma=gamma))
        for world in all_worlds()
        for gamma, epsilon in _settings(world)
    ]
    for task in tasks:
        _check(program, task, tasks)


def check_policy_evaluation(program: Program) -> None:
    tasks = []
    for world in all_worlds():
        for turn, (gamma, epsilon) in enumerate(_settings(world)):
            start = [3.5 * turn * (-1) ** state for state in world.mdp.states]
            call = Call(start, world.policy(turn - 1), epsilon=epsilon, gamma=gamma)
            tasks.append(Task(world, call))
    for task in tasks:
        _check(program, task, tasks)


def _settings(world: World) -> Sequence[tuple[float, float]]:
    return SETTINGS[:1] if world.is_labs else SETTINGS


def _check(program: Program, task: Task, tasks: Sequence[Task]) -> None:
    world, gamma, truth = task.world, task.call.gamma, task.truth()
    outcome = program.call(world, [task.call])
    if failure := outcome.trouble:
        failure.steps = _first_wrong_backup(task, outcome)
        if failure.kind == "hang":
            failure.hints.append(ENDLESS)
    else:
        actual = outcome.answers()[0].utilities
        # A sweep that changes U by δ started within δ/(1−γ) of the truth, in place or not.
        allowed = (task.threshold + ROUNDING * max(map(abs, truth)) / 4) / (1 - gamma)
        wrong = [s for s in world.open if not is_close(actual[s], truth[s], allowed)]
        if not wrong:
            return
        failure = Failure(
            "wrong answer",
            f"U[{wrong[0]}] is {number(actual[wrong[0]])}, not {number(truth[wrong[0]])}",
            expected=f"{_shown(world, truth)}, each to within {allowed:.2g}",
            actual=_shown(world, actual),
            steps=_first_wrong_backup(task, outcome) or _unfinished_backup(task, actual),
            hints=_hints(program, task, actual, tasks),
        )
    failure.world, failure.call = world, task.wording()
    raise failure


def _shown(world: World, utilities: Sequence[float]) -> str:
    return vector(None if world.mdp.is_wall(s) else u for s, u in enumerate(utilities))


def _first_wrong_backup(task: Task, outcome: Outcome) -> list[str]:
    """The stand-ins see U at each backup, so a state's next backup shows what its last one gave."""
    latest: dict[int, list[float]] = {}
    sweeps = dict.fromkeys(task.world.deciding, 0)
    for (first, *utilities), _ in groupby(outcome.entries("lookahead")):
        if (state := int(first)) not in sweeps:
            continue
        if state in latest:
            value, lines = task.worked(state, latest[state])
            if not is_close(utilities[state], value, 1e-5):
                return [
                    f"sweep {sweeps[state]} backs state {state} up from "
                    f"U = {_shown(task.world, latest[state])}:",
                    *lines,
                    f"but in the next sweep U[{state}] is {number(utilities[state])}",
                ]
        latest[state] = utilities
        sweeps[state] += 1
    return []


def _unfinished_backup(task: Task, actual: Sequence[float]) -> list[str]:
    """The backup that would change the answer most."""
    known = [0.0 if task.world.mdp.is_wall(s) else u for s, u in enumerate(actual)]
    state = max(task.world.open, key=lambda s: abs(task.worked(s, known)[0] - known[s]))
    return [
        f"one more backup of state {state}, from the U that was returned:",
        *task.worked(state, known)[1],
        f"but U[{state}] is {number(actual[state])}, and the sweeps may stop only when no state "
        f"changes by more than {task.threshold:.2g}",
    ]


class Variant(NamedTuple):
    """A way to get the sweeps wrong."""

    discounts: bool = True
    stores: Callable[[float], float] = float
    measures: Callable[[float], float] = abs
    watches: Callable[[World], Sequence[int]] = lambda world: world.open
    threshold: Callable[[Task], float] = lambda task: task.threshold
    ends_at_terminals: bool = True


def _hints(program: Program, task: Task, actual: list[float], tasks: Sequence[Task]) -> list[str]:
    """The known faults that would give this very answer, and the answers to the smallest tasks."""
    answers = [(task, actual)]
    for other in tasks[:WITNESSES]:
        if (outcome := program.call(other.world, [other.call])).trouble:
            break
        answers.append((other, outcome.answers()[0].utilities))
    if all(other.is_same(answer, other.start) for other, answer in answers):
        return ["utilities is never changed: is the loop's test inverted, or U' never copied in?"]
    faults = {
        NO_GAMMA: Variant(discounts=False),
        INTEGERS: Variant(stores=whole),
        "it stopped after one sweep: is the loop's test inverted? The pseudocode's `until` is "
        "the opposite of C's `while`": Variant(threshold=lambda task: math.inf),
        "the terminals' changes are left out of delta": Variant(watches=lambda w: w.deciding),
        "delta is the last state's change, not the largest": Variant(watches=lambda w: w.open[-1:]),
        "delta ignores decreases; use fabs": Variant(measures=float),
        "delta is cut to a whole number; use fabs and double, not abs or int": Variant(
            measures=lambda change: whole(abs(change))
        ),
        "it stops at delta < epsilon, not at epsilon * (1 - gamma) / gamma": Variant(
            threshold=lambda task: task.call.epsilon
        ),
        "a terminal's utility is its reward alone; its transitions must be ignored": Variant(
            ends_at_terminals=False
        ),
    }
    fits = {
        hint: [any(t.is_same(answer, a) for a in _answers(t, variant)) for t, answer in answers]
        for hint, variant in faults.items()
        if any(task.is_same(actual, answer) for answer in _answers(task, variant))
    }
    return [hint for hint, fit in fits.items() if sum(fit) == max(map(sum, fits.values()))]


def _answers(task: Task, variant: Variant) -> Iterator[list[float]]:
    """What the variant returns, in place or not, from either start, with either vector."""
    mdp, gamma = task.world.mdp, task.call.gamma if variant.discounts else 1.0
    rewards = [mdp.reward(state) for state in mdp.states]
    for in_place, newer in product((False, True), (task.start, rewards)):
        for _ in range(0 if task.world.is_labs else 400):
            older, newer = newer, list(newer)
            known = newer if in_place else older
            for state in mdp.states:
                stay = 0.0 if variant.ends_at_terminals else known[state]
                values = [calc_eu(mdp, state, known, a) for a in task.choices(state)]
                newer[state] = variant.stores(rewards[state] + gamma * max(values, default=stay))
            delta = max(variant.measures(newer[s] - older[s]) for s in variant.watches(task.world))
            if delta <= variant.threshold(task):
                yield from (newer, older)
                break
