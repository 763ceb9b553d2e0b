"""What γ = 1 needs. Utility is then total reward, which need not be finite.

A walk that never ends settles into a loop. A loop of free moves is a place to rest, worth 0;
any other loop gains or loses without bound. Each function here serves one algorithm.
"""

from collections.abc import Sequence

from ..errors import ModelError
from ..model import MDP, Model
from .fates import Fate, fates, resting_moves
from .graph import approach, distances, moves_of, owners

CAUSES = {
    Fate.LOSING: "is -inf for {}: no terminal state is surely reachable, and reward drains forever",
    Fate.GAINING: "is +inf for {}: unbounded reward can be gained without reaching a terminal",
    Fate.UNDECIDED: "cannot be established for {}: an endless cycle of rewards is within reach "
    "that neither surely gains nor surely loses",
}


def describe(mdp: MDP, fate: Sequence[int]) -> str:
    """Name the states whose utility is not finite, and say why."""
    named = [
        cause.format(mdp.names.listing([s for s, its in enumerate(fate) if its == kind]))
        for kind, cause in CAUSES.items()
        if kind in fate
    ]
    return "at gamma = 1 the utility " + "; it ".join(named)


def require_finite(mdp: MDP, fate: Sequence[int]) -> None:
    if max(fate) > Fate.RESTING:
        raise ModelError(describe(mdp, fate) + ". Use a gamma below 1")


def is_finite(mdp: Model, policy: Sequence[int]) -> bool:
    return max(fates(mdp, moves_of(mdp, policy))) <= Fate.RESTING


def evaluation_start(mdp: MDP, policy: Sequence[int], utilities: Sequence[float]) -> list[float]:
    """Zero the guess where the policy rests: a free loop would keep any guess forever."""
    fate = fates(mdp, moves_of(mdp, policy))
    require_finite(mdp, fate)
    return [0.0 if fate[state] == Fate.RESTING else utilities[state] for state in mdp.states]


def value_iteration_start(mdp: MDP) -> list[int] | None:
    """Where one can rest, a policy whose utilities value iteration must start from.

    A free loop keeps any overestimate forever, so the sweeps have to rise from below.
    """
    fate = fates(mdp, moves_of(mdp))
    require_finite(mdp, fate)
    return repair_first_policy(mdp, [0 for _ in mdp.states]) if Fate.RESTING in fate else None


def first_policy(mdp: MDP, policy: Sequence[int], given: bool) -> list[int]:
    """A user's policy stands if it is finite, unless a free loop could hide a better one."""
    if given and is_finite(mdp, policy) and not value_iteration_start(mdp):
        return list(policy)
    return repair_first_policy(mdp, policy)


def repair_first_policy(mdp: MDP, policy: Sequence[int]) -> list[int]:
    """Make the policy rest where it can, and head for a terminal or a rest everywhere else.

    A random policy may never finish, or take so long that evaluating it would not.
    """
    moves = moves_of(mdp)
    require_finite(mdp, fates(mdp, moves))
    resting = resting_moves(mdp, moves)
    ends = {state for state in mdp.states if not mdp.actions(state)} | owners(resting)
    policy = approach(mdp, moves, ends, policy)
    for state, action in sorted(resting, reverse=True):
        policy[state] = action
    return policy


def break_ties_by_finishing(
    mdp: Model, best: Sequence[Sequence[int]], utilities: Sequence[float]
) -> list[int]:
    """Waiting for free ties with the best move, yet earns nothing: move on instead."""
    policy = [min(tied, default=0) for tied in best]
    followed = moves_of(mdp, policy)
    ends = {state for state in mdp.states if not mdp.actions(state)}
    ends |= {state for state in owners(resting_moves(mdp, followed)) if utilities[state] <= 0}
    finishing = set(distances(mdp, followed, ends, surely=mdp.rho == 0))
    tied = {(state, action) for state in mdp.states for action in best[state]}
    return approach(mdp, tied, finishing, policy)
