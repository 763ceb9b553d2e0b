"""The SARSA agent: AIMA Section 21.3.2."""

from collections.abc import Callable

from .exploration import Exploration
from .model import MDP
from .q_learning import NONE


class SarsaAgent:
    """Q-learning, but from the action a′ that it really takes next: Q includes its exploring."""

    def __init__(
        self, world: MDP, gamma: float, alpha: Callable[[int], float], exploration: Exploration
    ) -> None:
        self.world, self.gamma, self.alpha, self.exploration = world, gamma, alpha, exploration
        self.Q = [dict.fromkeys(world.actions(s) or [NONE], 0.0) for s in world.states]
        self.N_sa = [dict.fromkeys(world.actions(s), 0) for s in world.states]
        self.previous: tuple[int, int, float] | None = None  # s, a, r

    def __call__(self, s_new: int, r_new: float, paid: float = 0.0) -> int:
        """Learn from the percept s′, r′, and act. The move to s′ paid `paid` besides."""
        Q, N_sa, alpha, gamma = self.Q, self.N_sa, self.alpha, self.gamma
        f, terminal = self.exploration.f, self.world.is_terminal(s_new)
        if terminal:
            Q[s_new][NONE] = r_new
            a_new = NONE
        else:
            f_values = {a: f(Q[s_new][a], N_sa[s_new][a]) for a in self.world.actions(s_new)}
            a_new = self.exploration.argmax(s_new, f_values)  # or, if ε is set, any
        if self.previous is not None:
            s, a, r = self.previous
            N_sa[s][a] += 1
            Q[s][a] += alpha(N_sa[s][a]) * (r + paid + gamma * Q[s_new][a_new] - Q[s][a])
        self.previous = None if terminal else (s_new, a_new, r_new)
        return a_new

    def end_trial(self) -> None:
        """A trial was cut off: the next one's start is not the outcome of its last move."""
        self.previous = None
