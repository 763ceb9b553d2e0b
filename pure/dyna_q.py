"""The tabular Dyna-Q agent: Sutton and Barto, Section 8.2."""

from collections import Counter, defaultdict
from collections.abc import Callable

from .exploration import Exploration
from .learned_model import LearnedModel
from .model import MDP
from .q_learning import NONE


class DynaQAgent:
    """Q-learning from each real move, and then from n moves that it imagines with its model.

    The book's model keeps a pair's last outcome, which suits only a world without chance. This one
    draws from all the outcomes seen, and in such a world is the same.
    """

    def __init__(
        self,
        world: MDP,
        gamma: float,
        alpha: Callable[[int], float],
        n: int,
        exploration: Exploration,
    ) -> None:
        self.world, self.gamma, self.alpha, self.exploration = world, gamma, alpha, exploration
        self.n, self.model = n, LearnedModel(world.states)
        self.Q = [dict.fromkeys(world.actions(s) or [NONE], 0.0) for s in world.states]
        self.N_sa = [dict.fromkeys(world.actions(s), 0) for s in world.states]
        self.N_s_sa: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)  # N_s′|sa
        self.previous: tuple[int, int, float] | None = None  # s, a, r

    def __call__(self, s_new: int, r_new: float, paid: float = 0.0) -> int:
        """Learn from the percept s′, r′, and act. The move to s′ paid `paid` besides."""
        mdp, Q, N_sa, N_s_sa = self.model, self.Q, self.N_sa, self.N_s_sa
        f, terminal = self.exploration.f, self.world.is_terminal(s_new)
        mdp.R[s_new] = r_new
        if terminal:
            Q[s_new][NONE] = r_new
        if self.previous is not None:
            s, a, r = self.previous
            N_sa[s][a] += 1
            self.update(s, a, r + paid, s_new)  # step (d): direct learning
            N_s_sa[s, a][s_new] += 1  # step (e): model learning
            for t, count in N_s_sa[s, a].items():
                mdp.P[s][a][t] = count / N_sa[s][a]
            mdp.r[s, a] += (paid - mdp.r[s, a]) / N_sa[s][a]  # the mean of what a has paid
            self.plan()  # step (f)
        if terminal:
            self.previous = None
            return NONE
        f_values = {a: f(Q[s_new][a], N_sa[s_new][a]) for a in self.world.actions(s_new)}
        a_new = self.exploration.argmax(s_new, f_values)  # step (b): if ε is set, perhaps any
        self.previous = s_new, a_new, r_new
        return a_new

    def update(self, s: int, a: int, r: float, s_new: int) -> None:
        Q, alpha = self.Q, self.alpha(self.N_sa[s][a])  # only real moves are counted
        Q[s][a] += alpha * (r + self.gamma * max(Q[s_new].values()) - Q[s][a])

    def plan(self) -> None:
        mdp, random, observed = self.model, self.exploration.generator, list(self.model.P)
        for _ in range(self.n):
            s = random.choice(observed)
            a = random.choice(mdp.actions(s))  # one that it has taken there
            outcomes = mdp.transitions(s, a)
            _, s_new = outcomes[random.pick([p for p, _ in outcomes])]
            self.update(s, a, mdp.R[s] + mdp.r[s, a], s_new)

    def end_trial(self) -> None:
        """A trial was cut off: the next one's start is not the outcome of its last move."""
        self.previous = None
