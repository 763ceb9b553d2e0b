"""Policy iteration: AIMA Figure 17.7."""

from collections import deque
from collections.abc import Iterator, Sequence

from .greedy import greedy_policy
from .guards import undiscounted
from .guards.checks import check_epsilon, check_gamma
from .guards.stalls import rounding_level, settle
from .model import MDP
from .policy_evaluation import evaluation_sweeps
from .randomness import SplitMix64
from .utilities import best_actions


def policy_iteration(mdp: MDP, *, gamma: float, epsilon: float, seed: int = 0) -> list[int]:
    """The optimal policy, reached from a random one.

    ε and the seed change the route, not the result: see `accuracies`.
    """
    gamma, epsilon = check_gamma(gamma), check_epsilon(mdp, epsilon)
    _, utilities = deque(policy_rounds(mdp, gamma, epsilon, seed), maxlen=1).pop()  # the last round
    return greedy_policy(mdp, utilities, gamma=gamma)  # the same choice among ties for every seed


def policy_rounds(
    mdp: MDP, gamma: float, epsilon: float, seed: int
) -> Iterator[tuple[list[int], list[float]]]:
    """Evaluate and improve until the policy is unchanged. Yield each policy and its utilities."""
    generator = SplitMix64(seed)
    policy = [generator.choice(mdp.actions(state) or [0]) for state in mdp.states]
    utilities = [mdp.reward(state) for state in mdp.states]
    if gamma == 1:
        policy = undiscounted.repair_first_policy(mdp, policy)

    for accuracy in accuracies(mdp, gamma, epsilon):
        tried, unchanged = [], False
        while not unchanged:
            sweeps = evaluation_sweeps(policy, mdp, utilities, gamma)
            utilities = settle(sweeps, accuracy, gamma).utilities
            yield policy, utilities
            tried.append(policy)
            policy = improved(policy, mdp, utilities, gamma)
            unchanged = policy in tried  # any earlier one counts, or rounding could cause a cycle


def improved(
    policy: Sequence[int], mdp: MDP, utilities: Sequence[float], gamma: float
) -> list[int]:
    """Switch each state whose best action beats its current one. A tie is no reason to switch."""
    better = list(policy)
    for state in mdp.states:
        best = best_actions(mdp, state, utilities, gamma)
        if best and policy[state] not in best:
            better[state] = best[0]
    return better


def accuracies(mdp: MDP, gamma: float, epsilon: float) -> list[float]:
    """How finely to evaluate: to ε, as the figure does, and then as finely as floats allow.

    After a rough evaluation, "unchanged" does not mean optimal. At γ = 1 a rough evaluation can
    even favour a policy that never finishes, so there every evaluation is fine.
    """
    return [epsilon, rounding_level(mdp)] if gamma < 1 else [rounding_level(mdp)]
