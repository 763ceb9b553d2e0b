"""The tests of `policy_evaluation` and `value_iteration`. All that ε allows is right."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ..pure.utilities import calc_eu
from .arithmetic import ROUNDING, expectation, is_close, number, term, vector, whole
from .lookahead import INTEGERS, POSITION
from .specimens import World, small_worlds, solved
from .verdicts import Call, Candidate, Failure, sole

SETTINGS = ((0.9, 1e-3), (0.5, 1e-6), (0.96, 0.01), (0.1, 1e-3))  # gamma and epsilon
OWN_SETTINGS = {"endless": [(0.9995, 1e-3)], "16x4": [(0.995, 0.01)]}
OWN_SETTINGS["4x3"] = [(0.9, 1e-3), (0.999, 1e-3), (0.99, 1e-4)]
NO_GAMMA = "gamma was left out of the update"


class Task(NamedTuple):
    """One call. It evaluates the call's policy if there is one, and otherwise finds the best."""

    world: World
    call: Call

    def choices(self, state: int) -> Sequence[int]:
        actions = self.world.mdp.actions(state)
        return [self.call.policy[state]] if actions and self.call.policy else actions

    def best(self, s: int, known: Sequence[float], actions: Sequence[int]) -> float:
        return max((calc_eu(self.world.mdp, s, known, a) for a in actions), default=0.0)

    def is_same(self, one: Sequence[float], other: Sequence[float]) -> bool:
        return all(is_close(one[state], other[state]) for state in self.world.open)

    def shown(self, utilities: Sequence[float]) -> str:
        return vector(u if s in self.world.open else None for s, u in enumerate(utilities))

    @property
    def threshold(self) -> float:
        """The δ at which the sweeps may stop."""
        epsilon, gamma = self.call.epsilon, self.call.gamma
        return epsilon if self.call.policy else epsilon * (1 - gamma) / gamma


def check_sweeps(candidate: Candidate, world: World) -> Failure | None:
    for task in _tasks(candidate, world):
        if failure := _judge(candidate, task):
            start, policy, _, _, epsilon, gamma, _ = task.call
            first = f"{candidate.subject}({f'policy={vector(policy)}, ' if policy else ''}p_mdp"
            failure.call = f"{first}, {epsilon=:g}, {gamma=}, utilities={vector(start)})"
            return failure
    return None


def _tasks(candidate: Candidate, world: World) -> Iterator[Task]:
    evaluates = candidate.subject == "policy_evaluation"
    for turn, (gamma, epsilon) in enumerate(OWN_SETTINGS.get(world.name, SETTINGS)):
        start = [3.5 * turn * evaluates * (-1) ** state for state in world.mdp.states]
        policy = world.policy(-1 - turn) if evaluates else []
        yield Task(world, Call(start, policy, epsilon=epsilon, gamma=gamma))


def _judge(candidate: Candidate, task: Task) -> Failure | None:
    world, mdp, gamma = task.world, task.world.mdp, task.call.gamma
    truth = solved(world, gamma, tuple(task.call.policy)).utilities
    if (outcome := candidate.call(world, [task.call])).trouble:
        return outcome.trouble
    actual = [u if s in world.open else 0.0 for s, u in enumerate(outcome.answers[0].utilities)]
    # A sweep that changes U by δ started within δ/(1−γ) of the truth, in place or not.
    delta = max(task.threshold, task.call.epsilon * (1 - gamma) / gamma, candidate.threshold)
    allowed = (delta + ROUNDING * max(map(abs, truth)) / 4) / (1 - gamma)
    if not (wrong := [s for s in world.open if not is_close(actual[s], truth[s], allowed)]):
        return None
    future = {s: task.best(s, actual, task.choices(s)) for s in world.open}
    s = max(future, key=lambda s: abs(mdp.reward(s) + gamma * future[s] - actual[s]))
    steps = [
        f"one more backup of state {s}, from the U that was returned:",
        *(expectation(mdp, s, actual, action) for action in task.choices(s)),
        f"U'[{s}] = R({s}) + gamma * EU = {number(mdp.reward(s))} + {gamma} * {term(future[s])} = "
        f"{number(mdp.reward(s) + gamma * future[s])}, but U[{s}] is {number(actual[s])}",
        f"the sweeps may stop only when no state changes by more than {task.threshold:.2g}",
    ]
    summary = f"U[{wrong[0]}] is {number(actual[wrong[0]])}, not {number(truth[wrong[0]])}"
    failure = Failure("wrong answer", summary, actual=task.shown(actual), steps=steps)
    failure.expected = f"{task.shown(truth)}, each to within {allowed:.2g}"
    failure.diagnose = None if world.is_labs else lambda: _hints(candidate, task)
    return failure


class Variant(NamedTuple):
    """A way to get the sweeps wrong."""

    choices: Callable[[Task, int], Sequence[int]] = Task.choices
    backup: Callable[[float, float, float], float] = lambda r, gamma, eu: r + gamma * eu
    ending: Callable[[float, float, float], float] = lambda r, gamma, u: r  # a terminal's
    measures: Callable[[float], float] = abs
    watches: Callable[[World], Sequence[int]] = lambda world: world.mdp.states
    threshold: Callable[[Task], float] = lambda task: task.threshold
    cap: int = 0


FAULTS = {
    NO_GAMMA: Variant(backup=lambda r, gamma, eu: r + eu),
    "gamma discounts the reward too": Variant(backup=lambda r, gamma, eu: gamma * (r + eu)),
    "the reward was left out of the update": Variant(backup=lambda r, gamma, eu: gamma * eu),
    "each utility is just its state's reward": Variant(backup=lambda r, gamma, eu: r),
    INTEGERS: Variant(backup=lambda r, g, eu: whole(r + g * eu), ending=lambda r, g, u: whole(r)),
    "it always stops after one sweep": Variant(threshold=lambda task: math.inf),
    "the terminals' changes are left out of delta":
        Variant(watches=lambda w: [s for s in w.mdp.states if not w.mdp.is_terminal(s)]),
    "delta is the last state's change, not the largest":
        Variant(watches=lambda world: world.mdp.states[-1:]),
    "delta ignores decreases; use fabs": Variant(measures=float),
    "delta is cut to a whole number; use fabs and double, not abs or int":
        Variant(measures=lambda change: whole(abs(change))),
    "it stops at delta < epsilon, not at epsilon * (1 - gamma) / gamma":
        Variant(threshold=lambda task: task.call.epsilon),
    "a terminal's utility is its reward alone; its transitions must be ignored":
        Variant(ending=lambda r, gamma, u: r + gamma * u),
    "a terminal's utility is never set to its reward": Variant(ending=lambda r, gamma, u: u),
    "it takes the best action, not the policy's":
        Variant(choices=lambda task, s: task.world.mdp.actions(s)),
    POSITION:
        Variant(choices=lambda t, s: [a for a in t.choices(s) if a < len(t.world.mdp.actions(s))]),
}  # fmt: skip


def _hints(candidate: Candidate, failed: Task) -> list[str]:
    """The known fault that gives this very answer to that task, and to every other small one."""
    seen = []
    worlds = [world for world in small_worlds() if world.name not in OWN_SETTINGS]
    for task in [failed, *(task for world in worlds for task in _tasks(candidate, world))]:
        if (outcome := candidate.call(task.world, [task.call])).trouble:
            return []
        seen.append((task, outcome.answers[0].utilities))
    if all(task.is_same(answer, task.call.utilities) for task, answer in seen):
        return ["utilities is never changed: the loop ends at once, or U' is not copied in"]
    caps = dict.fromkeys(map(int, re.findall(r"(?<![\w.])[1-9]\d{1,4}(?![\w.])", candidate.code)))
    capped = {f"it gives up after {cap:,} sweeps; only delta may stop it": cap for cap in caps}
    variants = FAULTS | {hint: Variant(cap=cap) for hint, cap in list(capped.items())[:5]}
    return sole(
        hint
        for (hint, fault), in_place, start in product(variants.items(), (False, True), range(3))
        if all(any(t.is_same(u, a) for a in _answers(t, fault, in_place, start)) for t, u in seen)
    )


def _answers(task: Task, variant: Variant, in_place: bool, start: int) -> Iterator[Sequence[float]]:
    """What the variant returns, with either vector. It starts from U, the rewards or zeros."""
    mdp, gamma = task.world.mdp, task.call.gamma
    newer = (task.call.utilities, list(map(mdp.reward, mdp.states)), [0.0] * mdp.num_states)[start]
    for sweep in range(1, (variant.cap or 400) + 2):
        older, newer = newer, list(newer)
        known = newer if in_place else older
        for s in mdp.states:
            future = task.best(s, known, variant.choices(task, s)) if mdp.actions(s) else known[s]
            step = variant.backup if mdp.actions(s) else variant.ending
            newer[s] = step(mdp.reward(s), gamma, future)
        delta = max(variant.measures(newer[s] - older[s]) for s in variant.watches(task.world))
        if (is_over := delta <= variant.threshold(task)) or 0 < variant.cap <= sweep:
            yield from (newer, older)
        if is_over:
            break
