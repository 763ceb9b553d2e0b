"""The environment: it hands an agent percepts and carries out its actions."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate

from .guards.checks import check_count
from .guards.trials import (
    ENDLESS_TRIAL,
    check_trials_end,
    endless_trial,
    fixed_policy,
    plan_adversary,
)
from .model import MDP
from .randomness import Generator, Seed, seeded

# (state, R(state), reward of the move that led here) -> action
Agent = Callable[[int, float, float], int]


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

    def run(self, trials: int) -> int:
        """Run so many more trials. Returns the moves made."""
        return sum(self.trial() for _ in range(check_count("trials", trials)))

    def trial(self) -> int:
        """The agent perceives the last state too, but does not move on from it."""
        mdp, agent, generator = self.mdp, self.agent, self.generator
        draw = generator.random() if self.thresholds else 0.0  # a single start needs none
        state = self.starts[bisect_right(self.thresholds, draw)]
        moves, step_reward = 0, 0.0
        try:
            while not self.stop[0]:
                action = agent(state, mdp.reward(state), step_reward)
                if mdp.is_terminal(state) or moves == self.max_steps:
                    return moves
                if self.max_steps is None and moves == ENDLESS_TRIAL:
                    raise endless_trial()
                state, step_reward = move(mdp, state, action, generator, self.adversary)
                moves += 1
            raise KeyboardInterrupt
        finally:
            if hasattr(agent, "end_trial"):  # a plain function is an agent too
                agent.end_trial()


def move(
    mdp: MDP, state: int, action: int, generator: Generator, adversary: Sequence[float]
) -> tuple[int, float]:
    """Carry out the action. Returns the next state, and what that transition paid."""
    outcomes = mdp.outcomes(state, action)
    if mdp.rho == 0 or (mdp.rho < 1 and generator.random() >= mdp.rho):
        _, successor, paid = min(outcomes, key=lambda outcome: adversary[outcome[1]])
    else:
        _, successor, paid = outcomes[generator.pick([chance for chance, _, _ in outcomes])]
    return successor, paid
