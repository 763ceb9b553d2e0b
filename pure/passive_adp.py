"""The passive adaptive dynamic programming agent: AIMA Figure 21.2."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from .learned_model import LearnedModel
from .model import MDP
from .policy_evaluation import WatchSweep, policy_evaluation


class PassiveADPAgent:
    """Follows π, counts what happens, and evaluates π on the model that the counts give.

    Of the `world` it knows only the states, and which of them are terminal.
    """

    def __init__(
        self,
        world: MDP,
        pi: Sequence[int],
        gamma: float,
        epsilon: float,
        watch: WatchSweep,
        is_finite: Callable[[LearnedModel], bool],
    ) -> None:
        self.world, self.pi, self.gamma, self.epsilon = world, pi, gamma, epsilon
        self.watch, self.is_finite = watch, is_finite
        self.model = LearnedModel(world.states)  # the figure's mdp
        self.U = [0.0 for _ in world.states]
        self.N_sa: Counter[tuple[int, int]] = Counter()
        self.N_s_sa: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)  # N_s′|sa
        self.previous: tuple[int, int] | None = None  # s, a

    def __call__(self, s_new: int, r_new: float, paid: float = 0.0) -> int:
        """Learn from the percept s′, r′, and act. The move to s′ paid `paid` besides."""
        mdp, pi, N_sa, N_s_sa = self.model, self.pi, self.N_sa, self.N_s_sa
        if s_new not in mdp.R:
            self.U[s_new] = mdp.R[s_new] = r_new
        if self.previous is not None:
            s, a = self.previous
            N_sa[s, a] += 1
            N_s_sa[s, a][s_new] += 1
            for t, count in N_s_sa[s, a].items():
                mdp.P[s][a][t] = count / N_sa[s, a]
            mdp.r[s, a] += (paid - mdp.r[s, a]) / N_sa[s, a]  # the mean of what a has paid
        # Not in the figure: at γ = 1 the moves seen so far may form a loop without an exit, whose
        # utilities are infinite. U then stays as it is until the loop opens.
        if self.is_finite(mdp):
            self.U = policy_evaluation(pi, mdp, self.U, self.gamma, self.epsilon, self.watch)
        self.previous = None if self.world.is_terminal(s_new) else (s_new, pi[s_new])
        return pi[s_new]  # in a terminal state, nobody reads it

    def end_trial(self) -> None:
        """A trial was cut off: the next one's start is not the outcome of its last move."""
        self.previous = None
