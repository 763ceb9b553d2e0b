"""The elements that every SVG picture is made of."""

from html import escape
from typing import NamedTuple

from .scales import Scale, fill, ink

LETTER = 8.2  # a generous width for one, in pixels
WALL, UNKNOWN, FAINT = "#d4d4d4", "#fff", "#555"
# Okabe and Ito's, for things that have no order.
COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000", "#56b4e9", "#f0e442"


class Drawing(NamedTuple):
    width: float
    height: float
    elements: list[str]
    scale: Scale | None  # of its colours
    notes: list[str]


def colours(scale: Scale, value: float | None) -> tuple[str, str]:
    """Paper and pen."""
    return (UNKNOWN, FAINT) if value is None else (fill(shade := scale.shade(value)), ink(shade))


def typeset(number: str) -> str:
    return number.replace("-", "−").replace("inf", "∞")


def group(x: float, y: float) -> str:
    return f'<g transform="translate({x} {y})">'


def box(x: float, y: float, width: float, height: float, **style: object) -> str:
    return element("rect", x=x, y=y, width=width, height=height, **style)


def text(x: float, y: float, words: str, size: int, **style: object) -> str:
    return f"<text{_attributes(x=x, y=y, font_size=size, **style)}>{escape(words)}</text>"


def centred(x: float, y: float, words: str, size: int, pen: str, **style: object) -> str:
    return text(x, y, words, size, fill=pen, text_anchor="middle", **style)


def element(kind: str, **attributes: object) -> str:
    return f"<{kind}{_attributes(**attributes)}/>"


def _attributes(**values: object) -> str:
    return "".join(f' {name.replace("_", "-")}="{value}"' for name, value in values.items())
