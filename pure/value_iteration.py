"""Value iteration: AIMA Figure 17.4."""

import math
from collections.abc import Iterator, Sequence

from .guards import undiscounted
from .guards.checks import check_epsilon, check_gamma, check_utilities
from .guards.stalls import Sweep, converge
from .model import MDP, Model
from .policy_evaluation import evaluation_sweeps
from .utilities import backup


def value_iteration(
    mdp: MDP, *, gamma: float, epsilon: float, utilities: Sequence[float] | None = None
) -> list[float]:
    """The utility of each state under the best policy; for γ < 1, to within ε.

    Sweeps from `utilities` (zeros by default) and returns the last sweep. The figure returns the
    one before it, but the guarantee belongs to the last.
    """
    gamma, epsilon = check_gamma(gamma), check_epsilon(mdp, epsilon)
    utilities = check_utilities(mdp, utilities)
    if gamma == 1:
        utilities = start_from_below(mdp, epsilon) or utilities

    return converge(value_sweeps(mdp, utilities, gamma), small_enough(epsilon, gamma), gamma)


def value_sweeps(mdp: Model, utilities: Sequence[float], gamma: float) -> Iterator[Sweep]:
    """Repeat the Bellman update on every state. Yield each U′ and its largest change δ."""
    while True:
        updated = [0.0 for _ in mdp.states]
        delta = 0.0
        for state in mdp.states:
            updated[state] = backup(mdp, state, utilities, gamma)
            delta = max(delta, abs(updated[state] - utilities[state]))
        utilities = updated
        yield Sweep(updated, delta)


def small_enough(epsilon: float, gamma: float) -> float:
    """The largest δ at which to stop: the figure's  δ < ε(1−γ)/γ,  mended at both ends."""
    if gamma == 0:
        return math.inf  # the future counts for nothing, so the first sweep is exact
    if gamma == 1:
        return epsilon  # no δ guarantees anything here, and the figure's test never holds
    return math.nextafter(epsilon * (1 - gamma) / gamma, 0)  # the float below: "<", not "≤"


def start_from_below(mdp: MDP, epsilon: float) -> list[float] | None:
    """At γ = 1, where one can rest: the utilities of a cautious policy, which are not too high."""
    cautious, zeros = undiscounted.value_iteration_start(mdp), [0.0 for _ in mdp.states]
    return converge(evaluation_sweeps(cautious, mdp, zeros, 1), epsilon, 1) if cautious else None
