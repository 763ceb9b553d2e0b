"""The SARSA agent: AIMA Section 21.3.2."""

from .action_values import ActionValueLearner
from .guards.checks import check_percept


class SarsaAgent(ActionValueLearner):
    """Learns from the action a′ that it really takes next, so its values include its exploring:

    Q(s,a) ← Q(s,a) + α(N_sa)·(r + γ·Q(s′,a′) − Q(s,a))
    """

    def __call__(self, state: int, reward: float, step_reward: float = 0.0) -> int:
        """Learn from a percept, and act. `reward` is R(state); the move here paid `step_reward`."""
        state, reward, step_reward = check_percept(self.mdp, state, reward, step_reward)

        self.visit(state, reward)
        if self.mdp.is_terminal(state):
            self.update(step_reward, reward)
            self.end_trial()
            return 0
        action = self.choose(state)
        self.update(step_reward, self.q_values[state][action])
        self.previous = state, action, reward
        return action
