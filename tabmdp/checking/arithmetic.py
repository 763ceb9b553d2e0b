"""Numbers and backups, written out for a reader with a pencil."""

import math
from collections.abc import Iterable, Sequence

from ..pure.model import Model
from ..pure.utilities import calc_eu

ROUNDING = 1e-6  # relative; enough for a sum kept in a float


def is_close(actual: float, expected: float, tolerance: float = 0.0) -> bool:
    return math.isclose(actual, expected, rel_tol=ROUNDING, abs_tol=tolerance + ROUNDING)


def number(value: float) -> str:
    return f"{value + 0:.7g}"


def term(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def vector(values: Iterable[float | None], most: int = 16) -> str:
    words = ["_" if value is None else number(value) for value in values]
    return "{" + ", ".join([*words[:most], "..."] if len(words) > most else words) + "}"


def whole(value: float) -> float:
    """What an int would keep of it."""
    return math.modf(value)[1]


def expectation(mdp: Model, state: int, utilities: Sequence[float], action: int) -> str:
    """As in  EU(0, 1) = 0.5*U[0] + 0.5*U[1] = 0.5*2 + 0.5*(-1) = 0.5."""
    row = list(mdp.transitions(state, action))
    symbols = " + ".join(f"{number(p)}*U[{successor}]" for p, successor in row)
    values = " + ".join(f"{number(p)}*{term(utilities[successor])}" for p, successor in row)
    total = calc_eu(mdp, state, utilities, action)
    return f"EU({state}, {action}) = {symbols} = {values} = {number(total)}"
