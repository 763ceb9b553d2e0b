"""Jupyter draws any object that has a `_repr_svg_` method. How to draw is told from outside."""

from collections.abc import Callable

_draw: Callable[[object], str] | None = None


class Drawable:
    def _repr_svg_(self) -> str | None:
        return None if _draw is None else _draw(self)


def draw_with(function: Callable[[object], str]) -> None:
    global _draw
    _draw = function
