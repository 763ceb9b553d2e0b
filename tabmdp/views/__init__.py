"""Pictures of models and results: text, SVG, an interactive page, and plots.

Each module is imported when its function is first asked for, which keeps `import tabmdp` quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .boards import with_shape
    from .page import to_html
    from .plots import plot_convergence, plot_learning
    from .svg import side_by_side, to_svg
    from .terminal import to_text

__all__ = [
    "plot_convergence",
    "plot_learning",
    "side_by_side",
    "to_html",
    "to_svg",
    "to_text",
    "with_shape",
]

HOMES = {
    "plot_convergence": "plots",
    "plot_learning": "plots",
    "side_by_side": "svg",
    "to_html": "page",
    "to_svg": "svg",
    "to_text": "terminal",
    "with_shape": "boards",
}


def __getattr__(name: str) -> object:
    if name not in HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{HOMES[name]}", __name__), name)
