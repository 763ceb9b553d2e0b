"""The model that an ADP agent builds from counts."""

from collections import Counter, defaultdict


class LearnedModel:
    """A `Model` whose probabilities are observed frequencies.

    A state that has never been left has no actions yet, so its utility is just its reward.
    """

    rho = 1.0  # an adversary's choices are already in the counts

    def __init__(self, states: range) -> None:
        self.states = states
        self.rewards: dict[int, float] = {}  # R, of the states seen so far
        self.tries: dict[int, Counter[int]] = defaultdict(Counter)  # N_sa
        self.results: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)  # N_s′|sa
        self.mean_paid: dict[tuple[int, int], float] = defaultdict(float)  # r

    def count(self, state: int, action: int, successor: int, paid: float) -> None:
        self.tries[state][action] += 1
        self.results[state, action][successor] += 1
        surprise = paid - self.mean_paid[state, action]
        self.mean_paid[state, action] += surprise / self.tries[state][action]

    def reward(self, state: int) -> float:
        return self.rewards.get(state, 0.0)

    def actions(self, state: int) -> list[int]:
        return sorted(self.tries.get(state, ()))

    def action_reward(self, state: int, action: int) -> float:
        return self.mean_paid[state, action]

    def transitions(self, state: int, action: int) -> list[tuple[float, int]]:
        """P(s′|s,a) = N_s′|sa / N_sa, with the successors in the order first seen."""
        tries = self.tries[state][action]
        return [(n / tries, successor) for successor, n in self.results[state, action].items()]
