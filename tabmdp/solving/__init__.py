"""`solve` and `evaluate`: utilities with a bound on their error."""

from collections.abc import Callable, Sequence

from ..pure import MDP, ModelError
from ..pure.checks import check_gamma, check_policy, check_positive
from ..result import Result
from ..worlds.backends import resolve, textbook


def solve(
    mdp: MDP,
    gamma: float | None = None,
    tolerance: float | None = None,
    backend: str = "auto",
    threads: int | None = None,
    *,
    utilities: Sequence[float] | None = None,
    progress: Callable[[int, float], object] | None = None,
) -> Result:
    """The optimal utilities and policy."""
    gamma = discount(mdp, gamma)
    policy = textbook(backend).policy_iteration(mdp, gamma=gamma, epsilon=1e-6)
    return evaluate(mdp, policy, gamma, tolerance, backend)


def evaluate(
    mdp: MDP,
    policy: Sequence[int],
    gamma: float | None = None,
    tolerance: float | None = None,
    backend: str = "auto",
    threads: int | None = None,
    *,
    utilities: Sequence[float] | None = None,
    progress: Callable[[int, float], object] | None = None,
) -> Result:
    """The utilities of following a policy."""
    gamma = discount(mdp, gamma)
    tolerance = 1e-6 if tolerance is None else check_positive("tolerance", tolerance)
    epsilon = tolerance * max(1 - gamma, 1e-6) / 2
    utilities = textbook(backend).policy_evaluation(policy, mdp, gamma=gamma, epsilon=epsilon)
    bound = tolerance if gamma < 1 else float("inf")  # a last change proves nothing at γ = 1
    return Result(mdp, gamma, utilities, check_policy(mdp, policy), bound, resolve(backend))


def discount(mdp: MDP, gamma: float | None) -> float:
    """The given γ, or else the world's usual one."""
    if gamma is None and mdp.gamma is None:
        raise ModelError("this model has no usual discount; give gamma")
    return check_gamma(mdp.gamma if gamma is None else gamma)
