"""The textbook algorithms, step by step, for as long as is affordable.

The limits count work and not seconds, so that the same model always gives the same history.
"""

from collections.abc import Callable, Sequence
from operator import ne
from typing import NamedTuple

from ..backends import choose
from ..learning.learned_model import full_model
from ..learning.running import Examiner
from ..learning.task import prepare
from ..pure import MDP, ModelError
from ..pure.guards.planning import last_delta
from ..pure.guards.stalls import rounding_level
from ..pure.guards.undiscounted import value_iteration_start
from ..results.result import Result

MOST_SWEEPS, MOST_TRIALS, LONGEST_TRIAL = 10_000, 1000, 2000
WORK = {"pure": 10_000_000, "accel": 400_000_000}  # transitions read by one algorithm
WATCHING = {"pure": 2, "accel": 30}  # what a state costs besides, in transitions
SOLVER_STATES, ADP_STATES = 10_000, {"pure": 2500, "accel": 50_000}
TOO_LONG = "The algorithm needs more work than a recording allows."


class Step(NamedTuple):
    number: int
    note: str
    model: MDP  # the world, or what an agent takes it to be
    values: Sequence[float | None]
    inputs: Sequence[float]  # the utilities that a backup reads at this step
    policy: Sequence[int] | None = None  # None where the arrows are the best actions


Record = Callable[[Step], None]


def value_iteration(solved: Result, epsilon: float, record: Record) -> None:
    """Each of these histories raises `ModelError`, with the reason, if it ends early."""
    mdp, gamma, textbook = solved.mdp, solved.gamma, choose(solved.backend).textbook
    if gamma == 1 or not choose(solved.backend).compiled:
        _require_at_most(SOLVER_STATES, mdp)
    spend = _budget(solved, 1)
    last = Step(0, "the first guess", mdp, [0.0] * mdp.num_states, [])
    if gamma == 1 and (cautious := value_iteration_start(mdp)):
        start = textbook.policy_evaluation(cautious, mdp, gamma=1, epsilon=epsilon, watch=spend)
        last = last._replace(values=start)
    record(last)

    def watch(utilities: list[float], delta: float) -> None:
        nonlocal last
        note, done = f"largest change {delta:.3g}", delta <= last_delta(epsilon, gamma)
        note += f", small enough for ε = {epsilon:g}" if done else ""
        last = Step(last.number + 1, note, mdp, utilities, [u or 0.0 for u in last.values])
        record(last)
        if not done:
            spend(utilities, delta)
            if last.number == MOST_SWEEPS:
                raise ModelError(TOO_LONG)

    textbook.value_iteration(mdp, gamma=gamma, epsilon=epsilon, watch=watch)


def policy_iteration(solved: Result, epsilon: float, seed: int, record: Record) -> None:
    mdp, policies = solved.mdp, list[list[int]]()
    _require_at_most(SOLVER_STATES, mdp)

    def watch(policy: list[int], utilities: list[float]) -> None:
        if not policies:
            note = "a random policy" + (", mended so that it ends" if solved.gamma == 1 else "")
        elif changed := sum(map(ne, policy, policies[-1])):
            note = f"the action changed in {changed:,} {'state' if changed == 1 else 'states'}"
        else:
            note = "no action changed; evaluated again, as finely as floats allow"
        policies.append(policy)
        record(Step(len(policies), note, mdp, utilities, utilities, policy))

    spend = _budget(solved, 1 / mdp.num_actions)
    choose(solved.backend).textbook.policy_iteration(
        mdp, gamma=solved.gamma, epsilon=epsilon, seed=seed, watch=watch, watch_sweeps=spend
    )


def adp(solved: Result, marks: Sequence[int], seed: int, record: Record) -> None:
    """The agent that `learn` runs, following the optimal policy."""
    mdp, gamma = solved.mdp, solved.gamma
    _require_at_most(ADP_STATES[solved.backend], mdp)
    options = {"policy": solved.policy}
    task = prepare(mdp, "adp", options, gamma, None, None, solved.backend, None)
    agent = task.new_agent(seed)
    simulator = task.simulator(agent, seed, task.max_steps or LONGEST_TRIAL)
    examiner, trials, steps = Examiner(task, agent), 0, 0
    for mark in marks:
        steps += simulator.run(mark - trials)
        trials, knowledge = mark, examiner.knowledge(final=False)
        point, values = examiner.point(trials, steps, knowledge), knowledge.seen.utilities_in(mdp)
        assert knowledge.tally
        model = full_model(knowledge.tally, mdp, solved.policy, gamma)
        note = f"{steps:,} moves, {point.visited:,} states seen, largest error {point.error:.3g}"
        record(Step(trials, note, model, values, [v or 0.0 for v in values], solved.policy))


def usual_epsilon(mdp: MDP) -> float:
    """Enough for the three decimals shown, or for three digits of small rewards."""
    return max(1e-4 * min(mdp.rows.largest_reward or 1.0, 1.0), rounding_level(mdp))


def _budget(solved: Result, share: float) -> Callable[[list[float], float], None]:
    """A watch that raises once the sweeps, each of this share of the model, are too many."""
    mdp, left = solved.mdp, float(WORK[solved.backend])
    cost = share * mdp.num_transitions + WATCHING[solved.backend] * mdp.num_states

    def spend(utilities: list[float], delta: float) -> None:
        nonlocal left
        if (left := left - cost) < 0:
            raise ModelError(TOO_LONG)

    return spend


def _require_at_most(states: int, mdp: MDP) -> None:
    if mdp.num_states > states:
        raise ModelError(f"Only models of up to {states:,} states are recorded.")
