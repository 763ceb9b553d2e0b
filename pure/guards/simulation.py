"""The checked entry points of `simulator`."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from ..model import MDP
from ..randomness import Seed, seeded
from ..simulator import Agent, run_trial
from .checks import check_count
from .trials import ENDLESS_TRIAL, check_trials_end, endless_trial, fixed_policy, plan_adversary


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
        self.mdp, self.agent, self.generator = mdp, agent, seeded(seed)
        self.max_steps = None if max_steps is None else check_count("max_steps", max_steps)
        self.adversary = plan_adversary(mdp, agent, adversary_utilities)
        if max_steps is None:
            check_trials_end(mdp, fixed_policy(agent), self.adversary)
        chances, self.starts = zip(*mdp.starts(), strict=True)
        self.thresholds = list(accumulate(chances[:-1]))  # where each later start's share begins
        self.stop = stop or bytearray(1)
        self.reward = 0.0

    def run(self, trials: int) -> int:
        """Run so many more trials. Returns the moves made."""
        return sum(self._trial() for _ in range(check_count("trials", trials)))

    def _trial(self) -> int:
        if self.stop[0]:
            raise KeyboardInterrupt
        draw = self.generator.random() if self.thresholds else 0.0  # a single start needs none
        start = self.starts[bisect_right(self.thresholds, draw)]
        try:
            return run_trial(
                self.mdp, self._act, start, self.generator, self.adversary, self._is_over
            )
        finally:
            if hasattr(self.agent, "end_trial"):  # a plain function is an agent too
                self.agent.end_trial()

    def _act(self, state: int, reward: float, step_reward: float) -> int:
        self.reward += reward + step_reward
        return self.agent(state, reward, step_reward)

    def _is_over(self, moves: int) -> bool:
        if self.stop[0]:
            raise KeyboardInterrupt
        if self.max_steps is None and moves == ENDLESS_TRIAL:
            raise endless_trial()
        return moves == self.max_steps
