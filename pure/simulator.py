"""The environment: it hands an agent percepts, and carries out its actions."""

from collections.abc import Callable, Sequence

from .model import MDP
from .randomness import Generator

Agent = Callable[[int, float, float], int]  # (s′, R(s′), what the move there paid) -> action


def run_trial(
    mdp: MDP,
    agent: Agent,
    s: int,
    generator: Generator,
    adversary: Sequence[float],
    watch: Callable[[int], bool],
) -> int:
    """From s to a terminal state, which the agent perceives too. Returns the moves made.

    An adversary steers toward the lowest of the utilities in `adversary`. `watch` sees the moves
    so far, and returns True to cut the trial off.
    """
    moves, paid = 0, 0.0
    while True:
        a = agent(s, mdp.reward(s), paid)
        if mdp.is_terminal(s) or watch(moves):
            return moves
        outcomes = mdp.outcomes(s, a)
        if mdp.rho == 1 or (mdp.rho > 0 and generator.random() < mdp.rho):
            _, s, paid = outcomes[generator.pick([p for p, _, _ in outcomes])]
        else:
            _, s, paid = min(outcomes, key=lambda outcome: adversary[outcome[1]])
        moves += 1
