"""What Q-learning and SARSA have in common: the table Q, and the policy that it implies."""

import math

from .exploration import Exploration
from .guards.checks import check_gamma
from .guards.seen import Seen
from .model import MDP
from .schedule import BOOK_RATE, Rate, check_rate


class ActionValueLearner:
    """Q(s,a) includes R(s), as in the book, so  U(s) = max_a Q(s,a).

    Of `mdp` it uses only which states are terminal and which actions each one offers.
    """

    passive = False

    def __init__(
        self,
        mdp: MDP,
        *,
        gamma: float,
        learning_rate: Rate = BOOK_RATE,
        epsilon: Rate | None = None,
        attempts: int = 0,
        optimism: float = math.inf,
        seed: int = 0,
        draw_ties: bool = True,
    ) -> None:
        self.gamma, self.alpha = check_gamma(gamma), check_rate("learning_rate", learning_rate)
        self.mdp, self.exploration = mdp, Exploration(epsilon, attempts, optimism, seed, draw_ties)
        self.q_values = [dict.fromkeys(mdp.actions(state), 0.0) for state in mdp.states]  # Q
        self.tries = [dict.fromkeys(mdp.actions(state), 0) for state in mdp.states]  # N_sa
        self.final_rewards = [0.0 for _ in mdp.states]  # the book's Q[s, None], of terminals
        self.visits = [0 for _ in mdp.states]
        self.previous: tuple[int, int, float] | None = None  # s, a, r

    def visit(self, state: int, reward: float) -> None:
        self.visits[state] += 1
        if self.mdp.is_terminal(state):
            self.final_rewards[state] = reward

    def best_value(self, state: int) -> float:
        """max_a Q(s,a), over the available actions only. A terminal is worth its reward."""
        return max(self.q_values[state].values(), default=self.final_rewards[state])

    def update(self, step_reward: float, future: float) -> None:
        """For the previous move, if any:  Q(s,a) ← Q(s,a) + α(N_sa)·(r + γ·future − Q(s,a))."""
        if self.previous is not None:
            state, action, reward = self.previous
            values, tries = self.q_values[state], self.tries[state]
            tries[action] += 1
            sample = reward + step_reward + self.gamma * future
            values[action] += self.alpha(tries[action]) * (sample - values[action])

    def choose(self, state: int) -> int:
        return self.exploration.choose(self.q_values[state], self.tries[state], self.visits[state])

    def end_trial(self) -> None:
        """Forget the last move, so that the next trial's start is not taken for its outcome."""
        self.previous = None

    def seen(self) -> Seen:
        return Seen.among(map(self.best_value, self.mdp.states), self.visits)

    @property
    def utilities(self) -> list[float | None]:
        """The best value in each state; None for one that the agent has never seen."""
        return self.seen().utilities_in(self.mdp)

    @property
    def policy(self) -> list[int]:
        """In each state the first action tied for the best value; 0 where there is none."""
        return [self.exploration.best(values)[0] if values else 0 for values in self.q_values]
