"""Policy evaluation: Algorithm 1 of the Grinnell handout."""

from collections.abc import Iterator, Sequence

from .guards import undiscounted
from .guards.checks import check_epsilon, check_gamma, check_policy, check_utilities
from .guards.stalls import Sweep, converge
from .model import MDP, Model
from .utilities import lookahead


def policy_evaluation(
    policy: Sequence[int],
    mdp: MDP,
    *,
    gamma: float,
    epsilon: float,
    utilities: Sequence[float] | None = None,
) -> list[float]:
    """The utility of each state when `policy` is followed.

    Sweeps from `utilities` (zeros by default) until no state changes by more than ε. For γ < 1
    the result is then within ε·γ/(1−γ) of the truth.
    """
    gamma, epsilon = check_gamma(gamma), check_epsilon(mdp, epsilon)
    policy, utilities = check_policy(mdp, policy), check_utilities(mdp, utilities)
    if gamma == 1:
        utilities = undiscounted.evaluation_start(mdp, policy, utilities)

    return converge(evaluation_sweeps(policy, mdp, utilities, gamma), epsilon, gamma)


def evaluation_sweeps(
    policy: Sequence[int], mdp: Model, utilities: Sequence[float], gamma: float
) -> Iterator[Sweep]:
    """Repeat  U′(s) ← R(s) + r(s,π(s)) + γ·EU(s,π(s)).  Yield each U′ and its largest change δ."""
    while True:
        updated = [0.0 for _ in mdp.states]
        delta = 0.0
        for state in mdp.states:
            if not mdp.actions(state):  # a terminal, or a wall
                updated[state] = mdp.reward(state)
            else:
                worth = lookahead(mdp, state, utilities, policy[state], gamma)
                updated[state] = mdp.reward(state) + worth
            delta = max(delta, abs(updated[state] - utilities[state]))
        utilities = updated
        yield Sweep(updated, delta)
