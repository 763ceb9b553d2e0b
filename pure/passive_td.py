"""The passive temporal-difference agent: AIMA Figure 21.4."""

from collections import Counter
from collections.abc import Callable, Sequence

from .model import MDP


class PassiveTDAgent:
    """Follows π, and moves each state's utility toward what the next state suggests.

    Of the `world` it knows only which states are terminal.
    """

    def __init__(
        self, world: MDP, pi: Sequence[int], gamma: float, alpha: Callable[[int], float]
    ) -> None:
        self.world, self.pi, self.gamma, self.alpha = world, pi, gamma, alpha
        self.U: dict[int, float] = {}
        self.N_s: Counter[int] = Counter()
        self.previous: tuple[int, float] | None = None  # s, r; the figure never uses its a

    def __call__(self, s_new: int, r_new: float, paid: float = 0.0) -> int:
        """Learn from the percept s′, r′, and act. The move to s′ paid `paid` besides."""
        U, N_s, alpha, gamma = self.U, self.N_s, self.alpha, self.gamma
        if s_new not in U:
            U[s_new] = r_new
        if self.previous is not None:
            s, r = self.previous
            N_s[s] += 1
            U[s] += alpha(N_s[s]) * (r + paid + gamma * U[s_new] - U[s])
        self.previous = None if self.world.is_terminal(s_new) else (s_new, r_new)
        return self.pi[s_new]  # in a terminal state, nobody reads it

    def end_trial(self) -> None:
        """A trial was cut off: the next one's start is not the outcome of its last move."""
        self.previous = None
