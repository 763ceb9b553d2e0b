"""Direct utility estimation, also called every-visit Monte Carlo: AIMA Section 21.2.1."""

from collections.abc import Sequence

from .estimates import UtilityLearner
from .guards.checks import check_percept
from .model import MDP
from .schedule import AVERAGING, Rate


class DirectEstimationAgent(UtilityLearner):
    """A state's utility is the mean, over its visits, of the reward that was still to come."""

    def __init__(
        self, mdp: MDP, policy: Sequence[int], *, gamma: float, learning_rate: Rate = AVERAGING
    ) -> None:
        super().__init__(mdp, policy, gamma, learning_rate)
        self.trial: list[tuple[int, float, float]] = []  # its percepts so far

    def __call__(self, state: int, reward: float, step_reward: float = 0.0) -> int:
        """Note a percept, and act. `reward` is R(state); the move here paid `step_reward`."""
        state, reward, step_reward = check_percept(self.mdp, state, reward, step_reward)

        self.visit(state, reward)
        self.trial.append((state, reward, step_reward))
        if self.mdp.is_terminal(state):
            self.end_trial()
        return self.policy[state]

    def end_trial(self) -> None:
        """Walk back through the trial, adding up the reward-to-go.

        It starts from the last state's estimate. For a terminal that is its reward; for a trial
        that was cut off it stands in for the rest, which would otherwise count as 0.
        """
        if self.trial:
            state, _, paid = self.trial.pop()
            to_go = self.estimates[state]
        while self.trial:
            state, reward, paid_before = self.trial.pop()
            to_go = reward + paid + self.gamma * to_go
            self.update(state, to_go)
            paid = paid_before
