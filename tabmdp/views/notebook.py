"""Jupyter draws any object that has a `_repr_svg_` method."""

from ..pure import MDP


class Drawable:
    def _repr_svg_(self) -> str:
        from .svg import to_svg

        return to_svg(self)


# `pure` imports nothing outside itself, so the model is given the method from here.
MDP._repr_svg_ = Drawable._repr_svg_  # type: ignore[attr-defined]
