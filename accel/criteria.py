"""The twin of `tabmdp.solving.sweeps`."""

from collections.abc import Iterator

from ..pure.guards.checks import check_state
from ..pure.model import MDP
from .binding import Bound, to_list
from .native import lib, run


def stages(mdp: MDP, gamma: float, final: list[float]) -> Iterator[tuple[list[float], list[int]]]:
    model = Bound(mdp)
    later, utilities, actions = model.new("d", final), model.new("d"), model.new("i")
    while True:
        run(lib.tm_stage, model.struct, gamma, later, utilities, actions)
        yield to_list(utilities), to_list(actions)
        later, utilities = utilities, later


def relative_sweeps(
    mdp: MDP, bias: list[float], count: int, step: float, anchor: int
) -> tuple[list[float], list[float]]:
    model = Bound(mdp)
    values, gains = model.new("d", bias), model.new("d")
    run(lib.tm_relative_sweeps, model.struct, count, step, check_state(mdp, anchor), values, gains)
    return to_list(values), to_list(gains)
