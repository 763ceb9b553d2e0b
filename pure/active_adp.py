"""The exploring adaptive dynamic programming agent: AIMA Equation 21.5, as in Figure 21.7."""

from collections import Counter, defaultdict

from .exploration import Exploration
from .learned_model import LearnedModel
from .model import MDP
from .q_learning import NONE
from .utilities import lookahead


class ActiveADPAgent:
    """Counts what happens, and solves the model that the counts give, with optimism for the rest.

    The optimism spreads through U⁺, so the agent heads for untried actions from afar. Of the
    `world` it knows only which states are terminal, and which actions each one offers.
    """

    def __init__(self, world: MDP, gamma: float, sweeps: int, exploration: Exploration) -> None:
        self.world, self.gamma, self.sweeps, self.exploration = world, gamma, sweeps, exploration
        self.model = LearnedModel(world.states)
        self.U_plus = [0.0 for _ in world.states]
        self.Q = [dict.fromkeys(world.actions(s) or [NONE], 0.0) for s in world.states]
        self.N_sa = [dict.fromkeys(world.actions(s), 0) for s in world.states]
        self.N_s_sa: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)  # N_s′|sa
        self.previous: tuple[int, int] | None = None  # s, a

    def __call__(self, s_new: int, r_new: float, paid: float = 0.0) -> int:
        """Learn from the percept s′, r′, and act. The move to s′ paid `paid` besides."""
        mdp, Q, N_sa, N_s_sa = self.model, self.Q, self.N_sa, self.N_s_sa
        f, terminal = self.exploration.f, self.world.is_terminal(s_new)
        mdp.R[s_new] = r_new
        if terminal:
            self.U_plus[s_new] = Q[s_new][NONE] = r_new
        if self.previous is not None:
            s, a = self.previous
            N_sa[s][a] += 1
            N_s_sa[s, a][s_new] += 1
            for t, count in N_s_sa[s, a].items():
                mdp.P[s][a][t] = count / N_sa[s][a]
            mdp.r[s, a] += (paid - mdp.r[s, a]) / N_sa[s][a]  # the mean of what a has paid
        self.value_iteration()
        if terminal:
            self.previous = None
            return NONE
        f_values = {a: f(Q[s_new][a], N_sa[s_new][a]) for a in self.world.actions(s_new)}
        a_new = self.exploration.argmax(s_new, f_values)  # or, if ε is set, any
        self.previous = s_new, a_new
        return a_new

    def value_iteration(self) -> None:
        """U⁺(s) ← max_a f(R(s) + γ·Σ P(s′|s,a)·U⁺(s′), N(s,a)),  over the states seen.

        It goes on from the last U⁺, so a few sweeps keep up with one more move. They are counted,
        since at γ = 1 the moves seen so far may form a loop without an exit, which never settles.
        """
        mdp, U_plus, Q, N_sa, f = self.model, self.U_plus, self.Q, self.N_sa, self.exploration.f
        for _ in range(self.sweeps):
            for s in mdp.R:
                for a in mdp.actions(s):  # those that it has tried
                    Q[s][a] = mdp.R[s] + lookahead(mdp, s, U_plus, a, self.gamma)
                if not self.world.is_terminal(s):
                    U_plus[s] = max(f(Q[s][a], n) for a, n in N_sa[s].items())

    def end_trial(self) -> None:
        """A trial was cut off: the next one's start is not the outcome of its last move."""
        self.previous = None
