"""How an active agent chooses: the book's exploration function, ε-greedy, or both."""

import math
from collections.abc import Mapping

from .guards.checks import check_count, check_finite
from .randomness import SplitMix64
from .schedule import Rate, Schedule, check_rate
from .ties import tied_for_best

# It falls to 0, as SARSA needs, yet so slowly that every action goes on being tried.
FADING = Schedule(scale=100, power=0.5)


def tied_actions(values: dict[int, float]) -> list[int]:
    """The tie rule for Q. An average keeps no record of its terms, so its size stands for them."""
    return tied_for_best(values, {action: abs(value) for action, value in values.items()})


class Exploration:
    """Without `epsilon` it is `FADING`, or 0 if `attempts` asks for the exploration function."""

    def __init__(
        self, epsilon: Rate | None, attempts: int, optimism: float, seed: int, draw_ties: bool
    ) -> None:
        self.attempts = check_count("attempts", attempts)  # N_e
        self.optimism = math.inf if optimism == math.inf else check_finite("optimism", optimism)
        usual = 0.0 if self.attempts else FADING
        self.epsilon = check_rate("epsilon", usual if epsilon is None else epsilon)
        self.generator = SplitMix64(seed).split()  # the simulator may have the same seed
        self.draw_ties = bool(draw_ties)

    def choose(self, values: Mapping[int, float], tries: Mapping[int, int], visits: int) -> int:
        """Any action with probability ε(visits); else any of those with the best f(Q, N)."""
        if self.epsilon.first and self.generator.random() < self.epsilon(visits):
            return self.generator.choice(list(values))
        best = self.best({action: self.f(values[action], tries[action]) for action in values})
        return self.generator.choice(best) if len(best) > 1 else best[0]

    def best(self, values: dict[int, float]) -> list[int]:
        """The actions tied for the best value, or without `draw_ties` the first that has it."""
        tied = tied_actions(values) if self.draw_ties else []
        return tied or [max(values, key=values.__getitem__)]  # an overflow's NaN ties with nothing

    def f(self, value: float, tries: int) -> float:
        """The exploration function: an action is worth R⁺ until it has been tried N_e times."""
        return self.optimism if tries < self.attempts else value
