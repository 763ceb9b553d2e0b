"""The textbook algorithms, step by step, for as long as is affordable.

The limits count work and not seconds, so that the same model always gives the same history.
"""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import ne
from typing import NamedTuple

from ..backends import choose
from ..learning.learned_model import full_model
from ..learning.running import Examiner
from ..learning.task import prepare
from ..pure import MDP, ModelError, TransitionCounter
from ..pure.guards.planning import last_delta
from ..pure.guards.stalls import rounding_level
from ..pure.guards.undiscounted import value_iteration_start
from ..pure.policy_iteration import policy_iteration as plain_policy_iteration
from ..results.result import Result
from ..solving import evaluate

MOST_SWEEPS, MOST_TRIALS, LONGEST_TRIAL, MOST_MOVES = 10_000, 1000, 2000, 250_000
WORK = {"pure": 10_000_000, "accel": 400_000_000}  # transitions read by one algorithm
WATCHING = {"pure": 2, "accel": 30}  # what a state costs besides, in transitions
SOLVER_STATES, ADP_STATES = 10_000, {"pure": 2500, "accel": 50_000}
TOO_LONG = "The algorithm needs more work than a recording allows."


class Experience(NamedTuple):
    counts: Mapping[int, Counter[int]]  # by state, then successor; they grow after the step
    aims: Sequence[float]  # what an adversary minimises; empty if there is none


class Step(NamedTuple):
    number: int
    note: str
    model: MDP  # the world, or what an agent takes it to be
    values: Sequence[float | None]
    inputs: Sequence[float]  # the utilities that a backup reads at this step
    policy: Sequence[int] | None = None  # None where the arrows are the best actions
    stage: str = "evaluate"  # or "start", "improve" or "done": where in its code the algorithm is
    experience: Experience | None = None


class Round(NamedTuple):
    policy: list[int]
    utilities: list[float]
    inputs: list[float]  # of the sweep that gave the utilities


Record = Callable[[Step], None]


def value_iteration(solved: Result, epsilon: float, record: Record) -> None:
    """Each of these histories raises `ModelError`, with the reason, if it ends early."""
    mdp, gamma, textbook = solved.mdp, solved.gamma, choose(solved.backend).textbook
    if gamma == 1 or not choose(solved.backend).compiled:
        _require_at_most(SOLVER_STATES, mdp)
    spend = _budget(mdp, solved.backend, 1)
    last = Step(0, "the first guess", mdp, [0.0] * mdp.num_states, [], stage="start")
    if gamma == 1 and (cautious := value_iteration_start(mdp)):
        start = textbook.policy_evaluation(cautious, mdp, gamma=1, epsilon=epsilon, watch=spend)
        last = last._replace(values=start)
    record(last)

    def watch(utilities: list[float], delta: float) -> None:
        nonlocal last
        note, done = f"largest change {delta:.3g}", delta <= last_delta(epsilon, gamma)
        note += f", small enough for ε = {epsilon:g}, so it is done" if done else ""
        inputs, stage = [u or 0.0 for u in last.values], "done" if done else "evaluate"
        last = Step(last.number + 1, note, mdp, utilities, inputs, stage=stage)
        record(last)
        if not done:
            spend(utilities, delta)
            if last.number == MOST_SWEEPS:
                raise ModelError(TOO_LONG)

    textbook.value_iteration(mdp, gamma=gamma, epsilon=epsilon, watch=watch)


def policy_iteration(solved: Result, epsilon: float, seed: int, record: Record) -> None:
    """Two steps a round: the evaluation, and then the improvement or the end."""
    mdp, number, last = solved.mdp, 0, None
    _require_at_most(SOLVER_STATES, mdp)

    def compare(before: Round, policy: list[int]) -> None:
        changed = sum(map(ne, policy, before.policy))
        note, stage = "no action changes, so the policy is optimal and it is done", "done"
        if changed:
            states = f"{changed:,} states" if changed > 1 else "1 state"
            note, stage = f"the action changes in {states}", "improve"
        record(Step(number, note, mdp, before.utilities, before.utilities, policy, stage))

    for this in _rounds(solved, epsilon, seed):
        note = "the utilities of the new policy"
        if last:
            compare(last, this.policy)
        else:
            note = "the utilities of a random policy"
            note += ", mended to end" if solved.gamma == 1 else ""
        number, last = number + 1, this
        record(Step(number, note, mdp, this.utilities, this.inputs, this.policy))
    assert last
    compare(last, last.policy)


def _rounds(solved: Result, epsilon: float, seed: int) -> Iterator[Round]:
    """By the textbook's sweeps for as long as they are quick, and from there by `evaluate`."""
    mdp, rounds, sweeps, slow = solved.mdp, list[Round](), 0, False
    latest = deque([list(mdp.rows.rewards)], maxlen=2)
    spend = _budget(mdp, solved.backend, 1 / mdp.num_actions)

    def watch_sweeps(utilities: list[float], delta: float) -> bool:
        nonlocal sweeps, slow
        latest.append(utilities)
        sweeps += 1
        try:
            spend(utilities, delta)
            slow = sweeps > MOST_SWEEPS
        except ModelError:
            slow = True
        return slow

    def watch(policy: list[int], utilities: list[float]) -> bool:
        nonlocal sweeps
        sweeps = 0
        if rounds and rounds[-1].policy == policy:  # the last policy again, evaluated more finely
            rounds.pop()
        rounds.append(Round(policy, utilities, latest[0]))
        return slow

    choose(solved.backend).textbook.policy_iteration(
        mdp, gamma=solved.gamma, epsilon=epsilon, seed=seed, watch=watch, watch_sweeps=watch_sweeps
    )
    unfinished = rounds.pop() if slow else None
    yield from rounds
    if unfinished:
        yield from _solved_rounds(solved, unfinished.policy)


def _solved_rounds(solved: Result, policy: list[int]) -> Iterator[Round]:
    """Each round of the textbook's loop starts at the exact utilities, so one sweep is enough."""
    mdp, gamma, tried = solved.mdp, solved.gamma, []
    spend = _budget(mdp, "pure", 4)
    while policy not in tried:
        tried.append(policy)
        exact = evaluate(mdp, policy, gamma, backend=solved.backend).utilities
        better, utilities = plain_policy_iteration(
            mdp, list(policy), exact, gamma, math.inf, lambda *_: True, lambda *_: True
        )
        yield Round(policy, utilities, exact)
        if better != policy:
            spend(utilities, 0.0)
        policy = better


def adp(solved: Result, marks: Sequence[int], seed: int, record: Record) -> None:
    """The agent that `learn` runs, following the optimal policy; the twin that shows its counts."""
    mdp, gamma = solved.mdp, solved.gamma
    _require_at_most(ADP_STATES[solved.backend], mdp)
    options = {"policy": solved.policy}
    task = prepare(mdp, "adp", options, gamma, None, None, solved.backend, None)
    agent = TransitionCounter(mdp, solved.policy)
    simulator = task.simulator(agent, seed, task.max_steps or LONGEST_TRIAL)
    examiner, trials, steps = Examiner(task, agent), 0, 0
    experience = Experience(agent.counts, task.adversary)
    for mark in marks:
        if steps > MOST_MOVES:
            raise ModelError(f"The recording stops after {MOST_MOVES:,} moves.")
        steps += simulator.run(mark - trials)
        trials, knowledge = mark, examiner.knowledge(final=False)
        point, values = examiner.point(trials, steps, knowledge), knowledge.seen.utilities_in(mdp)
        assert knowledge.tally
        model = full_model(knowledge.tally, mdp, solved.policy, gamma)
        note = f"{steps:,} moves, {point.visited:,} states seen, largest error {point.error:.3g}"
        inputs = [value or 0.0 for value in values]
        record(Step(trials, note, model, values, inputs, solved.policy, experience=experience))


def usual_epsilon(mdp: MDP) -> float:
    """Enough for the three decimals shown, or for three digits of small rewards."""
    return max(1e-4 * min(mdp.rows.largest_reward or 1.0, 1.0), rounding_level(mdp))


def _budget(mdp: MDP, backend: str, share: float) -> Callable[[list[float], float], None]:
    """A watch that raises once the sweeps, each of this share of the model, are too many."""
    left = float(WORK[backend])
    cost = share * mdp.num_transitions + WATCHING[backend] * mdp.num_states

    def spend(utilities: list[float], delta: float) -> None:
        nonlocal left
        if (left := left - cost) < 0:
            raise ModelError(TOO_LONG)

    return spend


def _require_at_most(states: int, mdp: MDP) -> None:
    if mdp.num_states > states:
        raise ModelError(f"Only models of up to {states:,} states are recorded.")
