"""How an active agent chooses: by the book's exploration function, ε-greedily, or both."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from . import ties
from .randomness import SplitMix64


@dataclass
class Exploration:
    R_plus: float  # what an action is taken to be worth ...
    N_e: int  # ... until it has been tried this often
    epsilon: Callable[[int], float] | None  # the chance of a random action on a state's nth visit
    generator: SplitMix64
    draw_ties: bool
    N_s: Counter[int] = field(default_factory=Counter)

    def f(self, u: float, n: int) -> float:
        """The exploration function of AIMA Section 21.3.1."""
        return self.R_plus if n < self.N_e else u

    def argmax(self, s: int, values: Mapping[int, float]) -> int:
        """One of the best actions; but with probability ε, any action."""
        self.N_s[s] += 1
        if self.epsilon and self.generator.random() < self.epsilon(self.N_s[s]):
            return self.generator.choice(list(values))
        best = self.best(values)
        return self.generator.choice(best) if len(best) > 1 else best[0]

    def best(self, values: Mapping[int, float]) -> list[int]:
        """All that are tied; without `draw_ties`, only the first with the highest value."""
        return ties.argmax(values) if self.draw_ties else [max(values, key=values.__getitem__)]
