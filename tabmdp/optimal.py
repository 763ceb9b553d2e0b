"""Which actions a result shows to be optimal."""

from collections.abc import Sequence

from .pure import MDP
from .pure.utilities import best_actions


class OptimalActions:
    def __init__(
        self, mdp: MDP, gamma: float, utilities: Sequence[float], policy: Sequence[int]
    ) -> None:
        self.mdp, self.gamma, self.utilities, self.policy = mdp, gamma, utilities, policy

    def __call__(self, state: int) -> list[int]:
        return best_actions(self.mdp, state, self.utilities, self.gamma)
