"""Policy evaluation: Algorithm 1 of the Grinnell handout."""

from collections.abc import Callable, Sequence

from .model import Model
from .utilities import lookahead

# Not in the pseudocode: it sees U and δ after each sweep, and returns True to end the loop early.
WatchSweep = Callable[[list[float], float], bool]


def policy_evaluation(
    pi: Sequence[int], mdp: Model, U: list[float], gamma: float, epsilon: float, watch: WatchSweep
) -> list[float]:
    """The utility of each state when π is followed, starting from the guess U."""
    while True:
        U_new, delta = list(U), 0.0
        for s in mdp.states:
            if not mdp.actions(s):  # a terminal state, or a wall
                U_new[s] = mdp.reward(s)
            else:
                U_new[s] = mdp.reward(s) + lookahead(mdp, s, U, pi[s], gamma)
            delta = max(delta, abs(U_new[s] - U[s]))
        U = U_new
        if watch(U, delta) or delta <= epsilon:
            return U
