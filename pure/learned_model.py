"""The model that an ADP agent builds from its counts."""

from collections import defaultdict


def _no_actions() -> dict[int, dict[int, float]]:
    return defaultdict(dict)


class LearnedModel:
    """A `Model` in dictionaries. A state that was never left has no actions, and is worth R[s]."""

    rho = 1.0  # an adversary's choices are already in the counts

    def __init__(self, states: range) -> None:
        self.states = states
        self.R: dict[int, float] = {}  # R[s], for the states seen so far
        self.P: dict[int, dict[int, dict[int, float]]] = defaultdict(_no_actions)  # P[s][a][s′]
        self.r: dict[tuple[int, int], float] = defaultdict(float)  # r[s, a]

    def reward(self, state: int) -> float:
        return self.R.get(state, 0.0)

    def actions(self, state: int) -> list[int]:
        return sorted(self.P.get(state, ()))

    def action_reward(self, state: int, action: int) -> float:
        return self.r[state, action]

    def transitions(self, state: int, action: int) -> list[tuple[float, int]]:
        return [(p, successor) for successor, p in self.P[state][action].items()]
