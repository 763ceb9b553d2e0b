"""The twin of `tabmdp.solving.sweeps`."""

from ..pure.guards.checks import check_state
from ..pure.model import MDP
from .binding import Bound, to_list
from .native import lib, run


def relative_sweeps(
    mdp: MDP, bias: list[float], count: int, step: float, anchor: int
) -> tuple[list[float], list[float]]:
    model = Bound(mdp)
    values, gains = model.new("d", bias), model.new("d")
    run(lib.tm_relative_sweeps, model.struct, count, step, check_state(mdp, anchor), values, gains)
    return to_list(values), to_list(gains)
