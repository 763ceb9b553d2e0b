"""The settings of the two agents that plan between moves, for both backends."""

from collections.abc import Sequence
from itertools import compress

from ..errors import ModelError
from ..model import MDP
from .checks import check_count, check_finite
from .fates import Fate

MOST_PLANNING_STEPS = 10_000  # after each move; another thread can stop a run only between moves


def check_planning_steps(steps: int, least: int) -> int:
    if check_count("planning_steps", steps, least) > MOST_PLANNING_STEPS:
        raise ModelError(f"planning_steps can be at most {MOST_PLANNING_STEPS:,}, not {steps:,}")
    return int(steps)


def check_optimism(mdp: MDP, gamma: float, optimism: float | None) -> float:
    """Active ADP's R⁺ enters sums, so it is finite: by default twice what a trial could earn."""
    if optimism is not None:
        return check_finite("optimism", optimism)
    rows = mdp.rows
    at_end = max(compress(rows.rewards, rows.terminal), default=0.0)
    per_move = max(compress(rows.rewards, mdp.have_actions()), default=0.0)
    per_move += max([0.0, *rows.action_rewards, *rows.transition_rewards])
    moves = 1 / (1 - gamma) if gamma < 1 else mdp.num_states
    return check_finite("optimism", 2 * (max(at_end, 0.0) + max(per_move, 0.0) * moves))


def refuse_free_loops(mdp: MDP, fate: Sequence[int]) -> None:
    if resting := [state for state, its in enumerate(fate) if its == Fate.RESTING]:
        raise ModelError(
            "at gamma = 1 a loop that costs nothing would keep active ADP's optimism forever, and "
            f"there is one at {mdp.names.listing(resting)}. Use a gamma below 1"
        )
