"""The Q-learning agent: AIMA Figure 21.8."""

from collections.abc import Callable

from .exploration import Exploration
from .model import MDP

NONE = 0  # the figure's None; no clash with action 0, since a terminal state has no actions


class QLearningAgent:
    """Learns from the best action in the next state, whichever one it then takes.

    Of the `world` it knows only which states are terminal, and which actions each one offers.
    """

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
        if terminal:  # the figure tests s, which is a misprint for s′
            Q[s_new][NONE] = r_new
        if self.previous is not None:
            s, a, r = self.previous
            N_sa[s][a] += 1
            Q[s][a] += alpha(N_sa[s][a]) * (r + paid + gamma * max(Q[s_new].values()) - Q[s][a])
        if terminal:  # not in the figure, which would link this trial to the next
            self.previous = None
            return NONE
        f_values = {a: f(Q[s_new][a], N_sa[s_new][a]) for a in self.world.actions(s_new)}
        a_new = self.exploration.argmax(s_new, f_values)  # or, if ε is set, any
        self.previous = s_new, a_new, r_new
        return a_new

    def end_trial(self) -> None:
        """A trial was cut off: the next one's start is not the outcome of its last move."""
        self.previous = None
