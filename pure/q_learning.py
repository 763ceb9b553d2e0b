"""The Q-learning agent: AIMA Figure 21.8."""

from .action_values import ActionValueLearner
from .guards.checks import check_percept


class QLearningAgent(ActionValueLearner):
    """Learns from the best action in the next state, whichever one it then takes:

    Q(s,a) ← Q(s,a) + α(N_sa)·(r + γ·max_a′ Q(s′,a′) − Q(s,a))
    """

    def __call__(self, state: int, reward: float, step_reward: float = 0.0) -> int:
        """Learn from a percept, and act. `reward` is R(state); the move here paid `step_reward`."""
        state, reward, step_reward = check_percept(self.mdp, state, reward, step_reward)

        self.visit(state, reward)
        self.update(step_reward, self.best_value(state))
        if self.mdp.is_terminal(state):  # the figure tests the previous state, which is a misprint
            self.end_trial()
            return 0
        action = self.choose(state)
        self.previous = state, action, reward
        return action
