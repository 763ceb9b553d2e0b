"""How an active agent chooses: the book's exploration function, ε-greedy, or both."""

import math
from collections.abc import Mapping

from .checks import check_count, check_finite
from .randomness import SplitMix64
from .schedule import Rate, Schedule, check_rate

# It falls to 0, as SARSA needs, yet so slowly that every action goes on being tried.
FADING = Schedule(scale=100, power=0.5)


class Exploration:
    """Without `epsilon` it is `FADING`, or 0 if `attempts` asks for the exploration function."""

    def __init__(self, epsilon: Rate | None, attempts: int, optimism: float, seed: int) -> None:
        self.attempts = check_count("attempts", attempts)  # N_e
        self.optimism = math.inf if optimism == math.inf else check_finite("optimism", optimism)
        usual = 0.0 if self.attempts else FADING
        self.epsilon = check_rate("epsilon", usual if epsilon is None else epsilon)
        self.generator = SplitMix64(seed).split()  # the simulator may have the same seed

    def choose(self, values: Mapping[int, float], tries: Mapping[int, int], visits: int) -> int:
        """Any action with probability ε(visits); else the first with the best f(Q, N)."""
        if self.epsilon.first and self.generator.random() < self.epsilon(visits):
            return self.generator.choice(list(values))
        return max(values, key=lambda action: self.f(values[action], tries[action]))

    def f(self, value: float, tries: int) -> float:
        """The exploration function: an action is worth R⁺ until it has been tried N_e times."""
        return self.optimism if tries < self.attempts else value
