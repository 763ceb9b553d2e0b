"""The textbook algorithms, step by step, for as long as is affordable.

The limits count work and not seconds, so that the same model always gives the same history.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import sub
from typing import Any, NamedTuple, cast

from ..learning.learned_model import full_model
from ..learning.running import Examiner
from ..learning.task import prepare
from ..pure import MDP, ModelError, policy_evaluation
from ..pure.guards import undiscounted
from ..pure.guards.stalls import Sweep, rounding_level
from ..pure.policy_iteration import policy_rounds
from ..pure.value_iteration import small_enough, value_sweeps
from ..results.result import Result
from ..solving.sweeps import twin

MOST_SWEEPS, MOST_TRIALS, LONGEST_TRIAL = 10_000, 1000, 2000
PYTHON_WORK, C_WORK = 10_000_000, 400_000_000  # transitions read by one algorithm
QUICK_SWEEP = 10_000  # transitions; larger models are swept in C
SOLVER_STATES, ADP_STATES = 10_000, {"pure": 2500, "accel": 50_000}
TOO_LONG = "The algorithm needs more work than a recording allows."


class Step(NamedTuple):
    number: int
    note: str
    model: MDP  # the world, or what an agent takes it to be
    values: Sequence[float | None]
    inputs: Sequence[float]  # the utilities that a backup reads at this step
    policy: Sequence[int] | None = None  # None where the arrows are the best actions


class Metered:
    """A model that refuses to be read forever. One round of policy iteration has no other bound."""

    def __init__(self, mdp: MDP) -> None:
        self.mdp, self.left = mdp, PYTHON_WORK
        self.reward, self.rho = mdp.reward, mdp.rho
        self.actions, self.action_reward = cache(mdp.actions), cache(mdp.action_reward)
        self._transitions = cache(mdp.transitions)

    def transitions(self, state: int, action: int) -> list[tuple[float, int]]:
        found = self._transitions(state, action)
        self.left -= len(found) + 2
        if self.left < 0:
            raise ModelError(TOO_LONG)
        return found

    def __getattr__(self, name: str) -> Any:
        return getattr(self.mdp, name)


def value_iteration(solved: Result, epsilon: float) -> Iterator[Step]:
    """Each of these histories raises `ModelError`, with the reason, if it ends early."""
    mdp, gamma = solved.mdp, solved.gamma
    before = [0.0] * mdp.num_states
    if _transitions(mdp) > QUICK_SWEEP and gamma < 1 and solved.backend == "accel":
        sweeps = _sweeps_in_c(mdp, before, gamma)
    else:
        metered = _metered(mdp)
        if gamma == 1 and (cautious := undiscounted.value_iteration_start(metered)):
            before = policy_evaluation(cautious, metered, gamma=gamma, epsilon=epsilon)
        sweeps = value_sweeps(metered, before, gamma)
    yield Step(0, "the first guess", mdp, before, [])
    for number, (utilities, delta) in enumerate(sweeps, 1):
        done = delta <= small_enough(epsilon, gamma)
        note = f"largest change {delta:.3g}" + f", small enough for ε = {epsilon:g}" * done
        yield Step(number, note, mdp, utilities, before)
        if done:
            return
        if number == MOST_SWEEPS:
            break
        before = utilities
    raise ModelError(TOO_LONG)


def policy_iteration(solved: Result, epsilon: float, seed: int) -> Iterator[Step]:
    mdp, before = solved.mdp, None
    rounds = policy_rounds(_metered(mdp), solved.gamma, epsilon, seed)
    for number, (policy, utilities) in enumerate(rounds, 1):
        if before is None:
            note = "a random policy" + ", mended so that it ends" * (solved.gamma == 1)
        elif changed := sum(map(bool, map(sub, policy, before))):
            note = f"the action changed in {changed:,} state{'s' * (changed > 1)}"
        else:
            note = "no action changed; evaluated again, as finely as floats allow"
        yield Step(number, note, mdp, utilities, utilities, policy)
        before = policy


def adp(solved: Result, checkpoints: Sequence[int], seed: int) -> Iterator[Step]:
    """The agent that `learn` runs, following the optimal policy."""
    mdp, gamma = solved.mdp, solved.gamma
    _require_at_most(ADP_STATES[solved.backend], mdp)
    options = {"policy": solved.policy}
    experiment = prepare(mdp, "adp", options, gamma, None, None, solved.backend, None)
    agent = experiment.new_agent(seed)
    simulator = experiment.simulator(agent, seed, experiment.max_steps or LONGEST_TRIAL)
    examiner, trials, steps = Examiner(experiment, agent), 0, 0
    for checkpoint in checkpoints:
        steps += simulator.run(checkpoint - trials)
        trials, knowledge = checkpoint, examiner.knowledge(final=False)
        point, values = examiner.point(trials, steps, knowledge), knowledge.seen.utilities_in(mdp)
        assert knowledge.tally
        model = full_model(knowledge.tally, mdp, solved.policy, gamma)
        note = f"{steps:,} moves, {point.visited:,} states seen, largest error {point.error:.3g}"
        yield Step(trials, note, model, values, [v or 0.0 for v in values], solved.policy)


def usual_epsilon(mdp: MDP) -> float:
    """Enough for the three decimals shown, or for three digits of small rewards."""
    return max(1e-4 * min(mdp.rows.largest_reward or 1.0, 1.0), rounding_level(mdp))


def _metered(mdp: MDP) -> MDP:
    _require_at_most(SOLVER_STATES, mdp)
    return cast(MDP, Metered(mdp))


def _require_at_most(states: int, mdp: MDP) -> None:
    if mdp.num_states > states:
        raise ModelError(f"Only models of up to {states:,} states are recorded.")


def _transitions(mdp: MDP) -> int:
    """Roughly, since rows share their entries."""
    rows = mdp.rows
    return len(rows.actions) * len(rows.successors) // max(len(rows.first_entry) - 1, 1)


def _sweeps_in_c(mdp: MDP, utilities: list[float], gamma: float) -> Iterator[Sweep]:
    """The stages of a finite horizon are `value_sweeps`, bit for bit, and they have a C twin."""
    affordable = C_WORK // (_transitions(mdp) + 30 * mdp.num_states)
    stages = twin("accel").stages(mdp, gamma, utilities)
    for _, (updated, _policy) in zip(range(affordable), stages, strict=False):
        yield Sweep(updated, max(map(abs, map(sub, updated, utilities))))
        utilities = updated
