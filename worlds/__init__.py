"""The two courses' worlds, and the builders behind them."""

from collections.abc import Callable

from ..pure import MDP
from .catmouse import cat_and_mouse, decode_action, decode_state, encode_action, encode_state
from .grids import four_by_three, grid, sixteen_by_four

BUILT_IN: dict[str, Callable[[], MDP]] = {
    "4x3": four_by_three,
    "16x4": sixteen_by_four,
    "catmouse": cat_and_mouse,
}

__all__ = [
    "BUILT_IN",
    "cat_and_mouse",
    "decode_action",
    "decode_state",
    "encode_action",
    "encode_state",
    "four_by_three",
    "grid",
    "sixteen_by_four",
]
