"""The environment: whole runs in C for an agent that lives there, and `pure`'s for any other."""

from collections.abc import Sequence
from itertools import accumulate

from .. import pure
from ..pure.guards.checks import check_count, check_state
from ..pure.guards.trials import ENDLESS_TRIAL, check_trials_end, fixed_policy, plan_adversary
from ..pure.model import MDP
from ..pure.randomness import Seed, seeded
from ..pure.simulator import Agent
from .agents import NativeAgent
from .binding import Bound, generator_struct, pointer
from .native import ffi, lib, run
from .planning import policy_evaluation, policy_iteration


def run_trials(
    mdp: MDP,
    agent: Agent,
    trials: int,
    seed: Seed = 0,
    *,
    max_steps: int | None = None,
    adversary_utilities: Sequence[float] | None = None,
) -> int:
    """Run the agent from the start to a terminal state, `trials` times. Returns the moves made.

    `max_steps` cuts each trial off after that many moves. An adversary steers towards the lowest
    of `adversary_utilities`; by default it plays its best reply to this agent.
    """
    simulator = Simulator(
        mdp, agent, seed, max_steps=max_steps, adversary_utilities=adversary_utilities
    )
    return simulator.run(trials)


class Simulator:
    """`run_trials` in instalments: each `run` draws on from where the last one ended.

    `reward` is the undiscounted sum of all the rewards so far.

    Ctrl-C reaches only the main thread. To end a run in another, set the byte in `stop`.
    """

    def __init__(
        self,
        mdp: MDP,
        agent: Agent,
        seed: Seed = 0,
        *,
        max_steps: int | None = None,
        adversary_utilities: Sequence[float] | None = None,
        stop: bytearray | None = None,
    ) -> None:
        self._stream, self._model = generator_struct(seeded(seed)), Bound(mdp)
        max_steps = None if max_steps is None else check_count("max_steps", max_steps)
        plan = plan_adversary(mdp, agent, adversary_utilities, policy_evaluation, policy_iteration)
        self.reward = 0.0
        self._runner: NativeAgent | pure.Simulator
        if isinstance(agent, NativeAgent) and _runs_in_c(agent, self._model):
            self._runner, self._rules = agent, Rules(self._model, max_steps, plan, stop)
            if max_steps is None and not self._rules.trials_can_end(fixed_policy(agent)):
                check_trials_end(mdp, fixed_policy(agent), plan)
        else:
            self._runner = pure.Simulator(
                mdp, agent, seed, max_steps=max_steps, adversary_utilities=plan or None, stop=stop
            )

    def run(self, trials: int) -> int:
        """Run so many more trials. Returns the moves made."""
        if isinstance(self._runner, pure.Simulator):
            self._runner.reward = self.reward
            moves, self.reward = self._runner.run(trials), self._runner.reward
            return moves
        trials, model, rules = check_count("trials", trials), self._model, self._rules
        with self._runner._exclusive() as agent:
            given = model.struct, agent, trials, rules.struct, self._stream
            agent.earned = self.reward
            moves, self.reward = int(run(self._runner._kind.run_trials, *given)), agent.earned
        return moves


def trials_can_end(mdp: MDP, policy: Sequence[int] | None, adversary: Sequence[float]) -> bool:
    """Whether a terminal stays within reach wherever the policy, or with None any policy, leads."""
    return Rules(Bound(mdp), None, adversary, None).trials_can_end(policy)


def _runs_in_c(agent: NativeAgent, model: Bound) -> bool:
    """Unless a subclass has changed how it acts, or it was made for another world."""
    kind = type(agent)
    unchanged = kind.__call__ is NativeAgent.__call__ and kind.end_trial is NativeAgent.end_trial
    return unchanged and agent._model.storage is model.storage


class Rules:
    """A `tm_trials`, and the memory that it points into."""

    def __init__(
        self,
        model: Bound,
        max_steps: int | None,
        adversary: Sequence[float],
        stop: bytearray | None,
    ) -> None:
        self.model, self.adversary = model, adversary
        chances, starts = zip(*model.mdp.starts(), strict=True)
        check_state(model.mdp, min(starts))
        if check_state(model.mdp, max(starts)) >= model.num_states:
            raise IndexError(max(starts))
        self.pointers = {
            "starts": ffi.new("int32_t[]", starts),
            "thresholds": ffi.new("double[]", list(accumulate(chances[:-1]))),
            "adversary": ffi.NULL if model.struct.rho == 1 else model.new("d", adversary),
            "stop": pointer(stop or bytearray(1), "B"),
        }
        limits = {
            "num_starts": len(starts),
            "max_steps": ENDLESS_TRIAL if max_steps is None else max_steps,
            "work": model.mdp.num_actions + model.storage.survey.longest,
            "must_end": max_steps is None,
        }
        self.struct = ffi.new("tm_trials *", limits | self.pointers)

    def trials_can_end(self, policy: Sequence[int] | None) -> bool:
        model = self.model
        if model.mdp.rho == 0:  # each move has a single outcome, which C's search does not know
            return pure.trials_can_end(model.mdp, policy, self.adversary)
        rows = ffi.NULL if policy is None else model.policy(policy)
        return bool(run(lib.tm_trials_can_end, model.struct, rows, self.struct))
