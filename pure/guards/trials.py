"""What is settled before any trial runs: how the adversary plays, and that trials can end."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import ModelError
from ..model import MDP
from .checks import check_policy, check_utilities
from .graph import reachable
from .planning import policy_evaluation, policy_iteration
from .stalls import rounding_level

ENDLESS_TRIAL = 10**7  # moves; without `max_steps`, a trial this long is taken never to end


def fixed_policy(agent: Any) -> Sequence[int] | None:
    """The policy of an agent that says it is `passive`."""
    return agent.policy if getattr(agent, "passive", False) else None


def plan_adversary(
    mdp: MDP,
    agent: object,
    utilities: Sequence[float] | None,
    evaluate: Callable[..., list[float]] = policy_evaluation,
    optimise: Callable[..., list[int]] = policy_iteration,
) -> list[float]:
    """What the adversary minimises: a passive agent's true utilities, else the optimal ones."""
    if utilities is not None:
        return check_utilities(mdp, utilities)
    if not mdp.has_adversary:
        return []
    gamma = getattr(agent, "gamma", mdp.gamma)
    if gamma is None:
        raise ModelError("the adversary cannot plan: pass adversary_utilities, or set agent.gamma")
    return adversary_utilities(mdp, fixed_policy(agent), gamma, evaluate, optimise)


def adversary_utilities(
    mdp: MDP,
    policy: Sequence[int] | None,
    gamma: float,
    evaluate: Callable[..., list[float]],
    optimise: Callable[..., list[int]],
) -> list[float]:
    """The utilities of the policy, or with None of the optimal one, settled to near rounding."""
    epsilon = max(mdp.rows.largest_reward * 1e-12, rounding_level(mdp))
    policy = policy or optimise(mdp, gamma=gamma, epsilon=epsilon)
    return evaluate(policy, mdp, gamma=gamma, epsilon=epsilon)


def check_trials_end(mdp: MDP, policy: Sequence[int] | None, adversary: Sequence[float]) -> None:
    if trapped := trapped_states(mdp, policy, adversary):
        raise ModelError(
            f"a trial might never end: from {mdp.names.state(min(trapped))} the agent cannot reach "
            "a terminal state; set a step limit (max_steps)"
        )


def trials_can_end(mdp: MDP, policy: Sequence[int] | None, adversary: Sequence[float]) -> bool:
    """Whether a terminal stays within reach wherever the policy, or with None any policy, leads."""
    return not trapped_states(mdp, policy, adversary)


def trapped_states(mdp: MDP, policy: Sequence[int] | None, adversary: Sequence[float]) -> set[int]:
    """The states that a trial can reach, and from which it cannot reach a terminal."""
    policy = None if policy is None else check_policy(mdp, policy)
    sources = defaultdict(list)

    def successors(state: int) -> list[int]:
        found = []
        for action in mdp.actions(state):
            if policy is None or action == policy[state]:
                possible = [successor for _, successor in mdp.transitions(state, action)]
                found += possible if mdp.rho > 0 else [min(possible, key=adversary.__getitem__)]
        for successor in found:
            sources[successor].append(state)
        return found

    visited = reachable([state for _, state in mdp.starts()], successors)
    return visited - reachable(filter(mdp.is_terminal, visited), sources.__getitem__)


def endless_trial() -> ModelError:
    return ModelError(
        f"a trial has not ended after {ENDLESS_TRIAL:,} moves; set a step limit (max_steps)"
    )
