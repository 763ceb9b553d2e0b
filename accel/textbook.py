"""The planning functions. Each checks its arguments as its twin does, and then loops in C."""

from collections.abc import Sequence
from typing import cast

from ..pure.guards.checks import check_epsilon, check_gamma, check_lookahead
from ..pure.guards.fates import Fate
from ..pure.guards.undiscounted import require_finite
from ..pure.model import MDP
from ..pure.policy_iteration import accuracies
from ..pure.randomness import SplitMix64
from ..pure.value_iteration import small_enough
from .binding import Bound, generator_struct, to_list
from .native import Pointer, ffi, lib, run


def calc_eu(mdp: MDP, state: int, utilities: Sequence[float], action: int) -> float:
    """The expected utility of the state that follows `action`; 0 in a state without actions."""
    model = Bound(mdp)
    needed = _needed(model, state, utilities)
    if not mdp.actions(state):
        return 0.0
    mdp.action_reward(state, action)  # raises if the action is unavailable
    return float(lib.tm_calc_eu(model.struct, int(state), needed, int(action)))


def calc_meu(mdp: MDP, state: int, utilities: Sequence[float]) -> tuple[float, int]:
    """The maximum of `calc_eu` over the state's actions, and the lowest action tied for it."""
    model, meu, action = Bound(mdp), ffi.new("double *"), ffi.new("int32_t *")
    needed = _needed(model, state, utilities)
    lib.tm_calc_meu(model.struct, int(state), needed, meu, action)
    return meu[0], action[0]


def policy_evaluation(
    policy: Sequence[int],
    mdp: MDP,
    *,
    gamma: float,
    epsilon: float,
    utilities: Sequence[float] | None = None,
) -> list[float]:
    """The utility of each state when `policy` is followed, swept until it changes by at most ε."""
    gamma, epsilon, model = check_gamma(gamma), check_epsilon(mdp, epsilon), Bound(mdp)
    rows, values = model.policy(policy), model.utilities(utilities)
    if gamma == 1:
        for state, fate in enumerate(_finite_fates(model, rows)):
            if fate == Fate.RESTING:
                values[state] = 0.0
    run(lib.tm_policy_evaluation, rows, model.struct, gamma, epsilon, values)
    return to_list(values)


def value_iteration(
    mdp: MDP, *, gamma: float, epsilon: float, utilities: Sequence[float] | None = None
) -> list[float]:
    """The utility of each state under the best policy; for γ < 1, to within ε."""
    gamma, epsilon, model = check_gamma(gamma), check_epsilon(mdp, epsilon), Bound(mdp)
    values = model.utilities(utilities)
    if gamma == 1 and Fate.RESTING in _finite_fates(model):
        cautious, values = model.new("i", [-1] * model.num_states), model.new("d")
        run(lib.tm_repair_first_policy, model.struct, cautious)
        run(lib.tm_policy_evaluation, cautious, model.struct, gamma, epsilon, values)
    run(lib.tm_value_iteration, model.struct, gamma, small_enough(epsilon, gamma), values)
    return to_list(values)


def policy_iteration(mdp: MDP, *, gamma: float, epsilon: float, seed: int = 0) -> list[int]:
    """The optimal policy, reached from a random one."""
    gamma, epsilon, model = check_gamma(gamma), check_epsilon(mdp, epsilon), Bound(mdp)
    policy, values = model.new("i"), model.new("d", mdp.rows.rewards)
    run(lib.tm_random_policy, model.struct, generator_struct(SplitMix64(seed)), policy)
    if gamma == 1:
        _finite_fates(model)
        run(lib.tm_repair_first_policy, model.struct, policy)
    for accuracy in accuracies(mdp, gamma, epsilon):
        run(lib.tm_policy_iteration, model.struct, gamma, accuracy, policy, values)
    run(lib.tm_greedy_policy, model.struct, values, gamma, policy)
    return model.actions(policy)


def greedy_policy(mdp: MDP, utilities: Sequence[float], *, gamma: float) -> list[int]:
    """In each state the action with the best lookahead; action 0 where there is none."""
    gamma, model = check_gamma(gamma), Bound(mdp)
    policy = model.new("i")
    run(lib.tm_greedy_policy, model.struct, model.utilities(utilities), gamma, policy)
    return model.actions(policy)


def _finite_fates(model: Bound, policy: Pointer = ffi.NULL) -> bytes:
    """Each state's `Fate` at γ = 1, under the policy or else the best of all."""
    fates = model.new("B")
    run(lib.tm_fates, model.struct, policy, fates)
    found = bytes(ffi.buffer(fates))
    require_finite(model.mdp, found)
    return found


_uncleared = ffi.new_allocator(should_clear_after_alloc=False)


def _needed(model: Bound, state: int, utilities: Sequence[float]) -> Pointer:
    """A vector in which only the state's successors are set, so that its size costs no time."""
    needed = cast(dict[int, float], check_lookahead(model.mdp, state, utilities))
    if not 0 <= int(state) < model.num_states:
        raise IndexError(state)
    vector = _uncleared("double[]", model.num_states)
    for successor, utility in needed.items():
        vector[successor] = utility
    return vector
