"""The environment: it hands an agent percepts and carries out its actions."""

from collections.abc import Callable, Sequence

from .checks import check_count
from .model import MDP
from .randomness import Generator, Seed, seeded
from .trial_checks import ENDLESS_TRIAL, check_trials_end, endless_trial, plan_adversary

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
    trials, generator = check_count("trials", trials), seeded(seed)
    max_steps = None if max_steps is None else check_count("max_steps", max_steps)
    adversary = plan_adversary(mdp, agent, adversary_utilities)
    if max_steps is None:
        check_trials_end(mdp, agent, adversary)

    chances, starts = zip(*mdp.starts(), strict=True)
    moves = 0
    for _ in range(trials):
        start = starts[generator.pick(chances)] if len(starts) > 1 else starts[0]
        moves += run_trial(mdp, agent, start, generator, max_steps, adversary)
    return moves


def run_trial(
    mdp: MDP,
    agent: Agent,
    state: int,
    generator: Generator,
    max_steps: int | None,
    adversary: Sequence[float],
) -> int:
    """One trial from `state`. The agent perceives the last state too, but does not move on."""
    moves, step_reward = 0, 0.0
    try:
        while True:
            action = agent(state, mdp.reward(state), step_reward)
            if mdp.is_terminal(state) or moves == max_steps:
                return moves
            if max_steps is None and moves == ENDLESS_TRIAL:
                raise endless_trial()
            state, step_reward = move(mdp, state, action, generator, adversary)
            moves += 1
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
