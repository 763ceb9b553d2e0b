"""Direct utility estimation, also called every-visit Monte Carlo: AIMA Section 21.2.1."""

from collections import Counter
from collections.abc import Callable, Sequence

from .model import MDP


class DirectEstimationAgent:
    """Follows π. A state's utility is the mean, over its visits, of the reward still to come.

    Of the `world` it knows only which states are terminal. α(n) = 1/n makes U a plain mean.
    """

    def __init__(
        self, world: MDP, pi: Sequence[int], gamma: float, alpha: Callable[[int], float]
    ) -> None:
        self.world, self.pi, self.gamma, self.alpha = world, pi, gamma, alpha
        self.U: dict[int, float] = {}
        self.N_s: Counter[int] = Counter()
        self.trial: list[tuple[int, float, float]] = []  # its percepts so far

    def __call__(self, s_new: int, r_new: float, paid: float = 0.0) -> int:
        """Note the percept s′, r′, and act. The move to s′ paid `paid` besides."""
        if s_new not in self.U:
            self.U[s_new] = r_new
        self.trial.append((s_new, r_new, paid))
        if self.world.is_terminal(s_new):
            self.end_trial()
        return self.pi[s_new]

    def end_trial(self) -> None:
        """Walk back through the trial, adding up the reward-to-go."""
        U, N_s, alpha, gamma = self.U, self.N_s, self.alpha, self.gamma
        if not self.trial:
            return
        last, _, paid = self.trial.pop()
        to_go = U[last]  # a terminal's reward; if the trial was cut off, a guess at the rest
        while self.trial:
            s, r, paid_before = self.trial.pop()
            to_go = r + paid + gamma * to_go
            N_s[s] += 1
            U[s] += alpha(N_s[s]) * (to_go - U[s])
            paid = paid_before
