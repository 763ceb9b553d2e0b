"""The environment: whole runs in C for an agent that lives there, and `pure`'s for any other."""

from collections.abc import Sequence

from .. import pure
from ..pure.checks import check_count, check_state
from ..pure.model import MDP
from ..pure.randomness import Seed, seeded
from ..pure.simulator import Agent
from ..pure.trial_checks import ENDLESS_TRIAL, check_trials_end, fixed_policy, plan_adversary
from .agents import NativeAgent
from .binding import Bound, generator_struct
from .native import ffi, lib, run
from .textbook import policy_evaluation, policy_iteration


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
    trials, generator, model = check_count("trials", trials), seeded(seed), Bound(mdp)
    max_steps = None if max_steps is None else check_count("max_steps", max_steps)
    adversary = plan_adversary(mdp, agent, adversary_utilities, policy_evaluation, policy_iteration)
    if not (isinstance(agent, NativeAgent) and _runs_in_c(agent, model)):
        return pure.run_trials(
            mdp, agent, trials, seed, max_steps=max_steps, adversary_utilities=adversary or None
        )

    rules = Rules(model, max_steps, adversary)
    if max_steps is None:
        policy = fixed_policy(agent)
        rows = ffi.NULL if policy is None else model.policy(policy)
        # A pure adversary's walk is a single path, which Python follows quickly enough.
        if mdp.rho == 0 or not run(lib.tm_trials_can_end, model.struct, rows, rules.struct):
            check_trials_end(mdp, agent, adversary)
    with agent._exclusive() as native:
        stream = generator_struct(generator)
        return int(run(lib.tm_run_trials, model.struct, native, trials, rules.struct, stream))


def _runs_in_c(agent: NativeAgent, model: Bound) -> bool:
    """Unless a subclass has changed how it acts, or it was made for another world."""
    kind = type(agent)
    unchanged = kind.__call__ is NativeAgent.__call__ and kind.end_trial is NativeAgent.end_trial
    return unchanged and agent._model.storage is model.storage


class Rules:
    """A `tm_trials`, and the memory that it points into."""

    def __init__(self, model: Bound, max_steps: int | None, adversary: Sequence[float]) -> None:
        chances, starts = zip(*model.mdp.starts(), strict=True)
        if max(check_state(model.mdp, start) for start in starts) >= model.num_states:
            raise IndexError(max(starts))
        self.pointers = {
            "starts": ffi.new("int32_t[]", starts),
            "start_chances": ffi.new("double[]", chances),
            "adversary": ffi.NULL if model.struct.rho == 1 else model.new("d", adversary),
        }
        limits = {
            "num_starts": len(starts),
            "max_steps": ENDLESS_TRIAL if max_steps is None else max_steps,
            "must_end": max_steps is None,
        }
        self.struct = ffi.new("tm_trials *", limits | self.pointers)
