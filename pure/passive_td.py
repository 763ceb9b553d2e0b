"""The passive temporal-difference agent: AIMA Figure 21.4."""

from collections.abc import Sequence

from .estimates import UtilityLearner
from .guards.checks import check_percept
from .model import MDP
from .schedule import BOOK_RATE, Rate


class PassiveTDAgent(UtilityLearner):
    """After each move:  U(s) ← U(s) + α(N_s)·(r + γ·U(s′) − U(s))."""

    def __init__(
        self, mdp: MDP, policy: Sequence[int], *, gamma: float, learning_rate: Rate = BOOK_RATE
    ) -> None:
        super().__init__(mdp, policy, gamma, learning_rate)
        self.previous: tuple[int, float] | None = None  # s, r

    def __call__(self, state: int, reward: float, step_reward: float = 0.0) -> int:
        """Learn from a percept, and act. `reward` is R(state); the move here paid `step_reward`."""
        state, reward, step_reward = check_percept(self.mdp, state, reward, step_reward)

        self.visit(state, reward)
        if self.previous is not None:
            source, its_reward = self.previous
            self.update(source, its_reward + step_reward + self.gamma * self.estimates[state])
        self.previous = None if self.mdp.is_terminal(state) else (state, reward)
        return self.policy[state]

    def end_trial(self) -> None:
        """Forget the last move, so that the next trial's start is not taken for its outcome."""
        self.previous = None
