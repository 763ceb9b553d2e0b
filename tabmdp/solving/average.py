"""The long-run reward per step, by relative value iteration.

For any vector h, every state's best gain lies between the least and the greatest entry of
backup(h) − h, and the policy that is greedy for h gains at least the least. Moving h only part of
the way to backup(h) closes that gap even where the chain is periodic.
"""

import math
from collections.abc import Callable, Iterable
from operator import sub

from ..arguments import check_model, check_progress
from ..backends import choose
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_positive
from ..pure.guards.stalls import MAX_PATIENCE
from ..pure.utilities import lookahead
from ..results.average import AverageResult
from .sweeps import relative_sweeps

STEP = 0.75  # of the way to the backup
TOLERANCE = 1e-6


def solve_average(
    mdp: MDP,
    *,
    tolerance: float | None = None,
    backend: str = "auto",
    progress: Callable[[int, float], object] | None = None,
) -> AverageResult:
    """The best reward per step in the long run, which must be the same from every state.

    Once an episode has ended, each step pays 0. The default tolerance is 1e-6, or the rounding
    floor where that is higher.
    """
    check_model(mdp)
    check_progress(progress)
    wanted = TOLERANCE if tolerance is None else check_positive("tolerance", tolerance)
    backend, rows = choose(backend).name, mdp.rows
    live = [s for s, count in enumerate(_lengths(rows.first_row)) if count or rows.terminal[s]]
    roundings = 4 * max(_lengths(rows.first_entry), default=0) + 16  # in one backup, generously
    paid = 2 * rows.largest_reward + max(map(abs, rows.transition_rewards), default=0.0)
    bias = [reward * ended for reward, ended in zip(rows.rewards, rows.terminal, strict=True)]
    sweep = relative_sweeps
    if choose(backend).compiled:
        from ..accel.criteria import relative_sweeps as sweep
    anchor, rounds, sweeps = mdp.starts()[0][1], 0, 0
    landmark_sweeps, landmark_gap = 0, math.inf
    while True:
        count = max(16, sweeps // 4)
        bias, gains = sweep(mdp, bias, count, STEP, anchor)
        rounds, sweeps = rounds + 1, sweeps + count
        poorest, richest = min(live, key=gains.__getitem__), max(live, key=gains.__getitem__)
        low, high = gains[poorest], gains[richest]
        rounding = roundings * 2.0**-53 * (paid + max(map(abs, map(bias.__getitem__, live))))
        bound = (high - low) / 2 + rounding
        if progress:
            progress(rounds, bound)
        at_floor = high - low <= 2 * rounding
        if bound <= wanted or (at_floor and tolerance is None):
            break
        if at_floor and rounding > wanted / 2:
            raise ModelError(f"tolerance {wanted:g} is below rounding; {bound:.1e} was reached")
        if sweeps >= 2 * landmark_sweeps:
            if high - low > landmark_gap / 2:
                _check_one_gain(mdp, bias, gains, poorest, richest, rounding)
                if sweeps >= 8 * MAX_PATIENCE:
                    raise ModelError(
                        f"after {sweeps:,} sweeps the gain is only known to lie between "
                        f"{low - rounding:.6g} and {high + rounding:.6g}: the states mix too slowly"
                    )
            landmark_sweeps, landmark_gap = sweeps, high - low
    _, (policy,) = choose(backend).textbook.backward_induction(mdp, gamma=1, horizon=1, final=bias)
    return AverageResult(mdp, (low + high) / 2, bias, policy, bound, backend)


def _lengths(offsets: "memoryview[int]") -> Iterable[int]:
    return map(sub, offsets[1:], offsets)


def _check_one_gain(
    mdp: MDP, bias: list[float], gains: list[float], poorest: int, richest: int, rounding: float
) -> None:
    """Raise if the bounds prove two gains different. They hold in any set that is never left."""

    def after_any_action(state: int) -> Iterable[int]:
        for action in mdp.actions(state):
            ahead = [successor for _, successor in mdp.transitions(state, action)]
            yield from ahead if mdp.rho > 0 else [min(ahead, key=bias.__getitem__)]

    def after_best_action(state: int) -> Iterable[int]:
        ranked = sorted(mdp.actions(state), key=lambda a: lookahead(mdp, state, bias, a, 1.0))
        return (successor for a in ranked[-1:] for _, successor in mdp.transitions(state, a))

    third = (gains[richest] - gains[poorest]) / 3
    below, above = gains[poorest] + third, gains[richest] - third
    rich = third > 2 * rounding and _closure(
        richest, after_best_action, lambda s: gains[s] >= above
    )
    if rich and (poor := _closure(poorest, after_any_action, lambda s: gains[s] <= below)):
        bounds = min(gains[s] for s in rich), max(gains[s] for s in poor)
        least, most = (bound if abs(bound) > rounding else 0 for bound in bounds)
        raise ModelError(
            f"the gain differs between states: at least {least:.6g} from "
            f"{mdp.names.state(richest)}, but at most {most:.6g} from "
            f"{mdp.names.state(poorest)}; model one part at a time, or use solve with a discount"
        )


def _closure(
    state: int, ahead: Callable[[int], Iterable[int]], allowed: Callable[[int], bool]
) -> set[int] | None:
    """The states that can be reached, or None as soon as one of them is not allowed."""
    found, stack = {state}, [state]
    while stack:
        new = set(ahead(stack.pop())) - found
        if not all(map(allowed, new)):
            return None
        found |= new
        stack += new
    return found
