"""What passive TD and direct estimation have in common: a table of estimates, and its counts."""

from collections.abc import Sequence

from .guards.checks import check_gamma, check_policy
from .guards.seen import Seen
from .model import MDP
from .schedule import Rate, check_rate


class UtilityLearner:
    """Follows a fixed policy, and moves each state's estimate towards samples of its utility.

    Of `mdp` it uses only the number of states and which of them are terminal.
    """

    passive = True

    def __init__(self, mdp: MDP, policy: Sequence[int], gamma: float, learning_rate: Rate) -> None:
        self.gamma, self.alpha = check_gamma(gamma), check_rate("learning_rate", learning_rate)
        self.mdp, self.policy = mdp, tuple(check_policy(mdp, policy))
        self.estimates = [0.0 for _ in mdp.states]  # U
        self.samples = [0 for _ in mdp.states]  # N_s
        self.visits = [0 for _ in mdp.states]

    def visit(self, state: int, reward: float) -> None:
        """A new state is first taken to be worth its reward."""
        if not self.visits[state]:
            self.estimates[state] = reward
        self.visits[state] += 1

    def update(self, state: int, sample: float) -> None:
        """U(s) ← U(s) + α(N_s)·(sample − U(s))."""
        self.samples[state] += 1
        self.estimates[state] += self.alpha(self.samples[state]) * (sample - self.estimates[state])

    def seen(self) -> Seen:
        return Seen.among(self.estimates, self.visits)

    @property
    def utilities(self) -> list[float | None]:
        """The estimate for each state; None for one that the agent has never seen."""
        return self.seen().utilities_in(self.mdp)
