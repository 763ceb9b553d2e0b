"""Policy iteration: AIMA Figure 17.7."""

from collections.abc import Callable

from .model import Model
from .policy_evaluation import WatchSweep, policy_evaluation
from .ties import best_actions
from .utilities import best_lookahead, lookahead

# Not in the figure: it sees the new π and U after each round, and returns True to end the loop.
WatchRound = Callable[[list[int], list[float]], bool]


def policy_iteration(
    mdp: Model,
    pi: list[int],
    U: list[float],
    gamma: float,
    epsilon: float,
    watch_sweep: WatchSweep,
    watch_round: WatchRound,
) -> tuple[list[int], list[float]]:
    """The optimal policy and its utilities. The caller brings the first U and a random π."""
    while True:
        U = policy_evaluation(pi, mdp, U, gamma, epsilon, watch_sweep)
        unchanged = True
        for s in filter(mdp.actions, mdp.states):  # a terminal state has no action to improve
            if best_lookahead(mdp, s, U, gamma) > lookahead(mdp, s, U, pi[s], gamma):
                best = best_actions(mdp, s, U, gamma)  # the argmax, and whatever ties with it
                if pi[s] not in best:  # not in the figure: a gain by rounding alone would cycle
                    pi[s] = best[0]
                    unchanged = False
        if watch_round(pi, U) or unchanged:
            return pi, U
