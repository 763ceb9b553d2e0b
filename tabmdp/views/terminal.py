"""Pictures in text: a map for a model with a board, and a table for any other."""

from collections.abc import Iterator
from typing import NamedTuple

from ..pure.guards.checks import check_count
from ..results.base import Scene
from . import scales
from .boards import ARROWS, ASCII_ARROWS, Board, Cell, board_of
from .scenes import actions_label, listed, scale_of, scene_of, state_label, unlisted

CUBE = 0, 95, 135, 175, 215, 255  # the levels of red, green and blue in a 256-colour terminal
WALL_STYLE = "38;5;244"


class Tile(NamedTuple):
    value: str
    marks: str  # arrows, and a word for the cat
    style: str


def to_text(
    subject: object,
    *,
    cat: Cell | None = None,
    around: Cell | None = None,
    width: int = 80,
    unicode: bool = True,
    colour: bool = False,
) -> str:
    """A model or result, in lines of at most `width`. A large board is cut to a part."""
    scene, width = scene_of(subject), check_count("width", width)
    board = board_of(scene.mdp, cat, around)
    if board is None:
        return "\n".join(_table(scene))
    board = board.fitted(around)
    tiles = list(_tiles(scene, board, ARROWS if unicode else ASCII_ARROWS, colour))
    notes = board.notes()
    return "\n".join([*_map(tiles, board.columns, width), *([""] if notes else []), *notes])


def painted(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if style else text


def _style(shade: int) -> str:
    red, green, blue = (
        min(range(6), key=lambda n: abs(CUBE[n] - part)) for part in scales.coarse_colour(shade)
    )
    ink = 16 if scales.ink(shade) == "#000" else 231
    return f"38;5;{ink};48;5;{16 + 36 * red + 6 * green + blue}"


def _tiles(scene: Scene, board: Board, arrows: dict[str, str], colour: bool) -> Iterator[Tile]:
    mdp, scale = scene.mdp, scale_of(scene, [spot.state for spot in board.spots()])
    for row, column, state in board.spots():
        value = scene.values[state]
        if mdp.is_wall(state):
            yield Tile("#", "", WALL_STYLE if colour else "")
            continue
        text = scale.text(value, "+" if mdp.is_terminal(state) else "")
        marks = "".join(arrows[board.directions[action]] for action in scene.actions(state))
        style = _style(scale.shade(value)) if colour and value is not None else ""
        yield Tile(text, f"{marks} cat" if (row, column) == board.cat else marks, style)


def _map(tiles: list[Tile], columns: range, width: int) -> Iterator[str]:
    """The first that fits: arrows beside the values, below them, fewer digits, or in bands."""
    digits, marks = max(6, *(len(t.value) for t in tiles)), max(1, *(len(t.marks) for t in tiles))
    short = [tile._replace(value=_shortened(tile.value)) for tile in tiles]
    if (digits + marks + 3) * len(columns) <= width:
        pad = "{} {} " if any(tile.style for tile in tiles) else " {} {}"
        cells = [[pad.format(" " + _right(t, digits), t.marks.ljust(marks))] for t in tiles]
    elif (max(digits, marks) + 1) * len(columns) > width >= 5 * len(columns) and all(
        max(len(tile.value), len(tile.marks)) <= 4 for tile in short
    ):
        cells = [_stacked(tile, 4) for tile in short]
    else:
        cells = [_stacked(tile, max(digits, marks)) for tile in tiles]

    per_band = max(width // len(cells[0][0]), 1)
    for first in range(0, len(columns), per_band):
        band = range(len(columns))[first : first + per_band]
        if len(band) < len(columns):
            gap = "\n" if first else ""
            yield f"{gap}columns {columns[band[0]]} to {columns[band[-1]]}"
        for row in range(0, len(tiles), len(columns)):
            for line in range(len(cells[0])):
                pieces = (painted(cells[row + at][line], tiles[row + at].style) for at in band)
                yield "".join(pieces).rstrip()


def _right(tile: Tile, size: int) -> str:
    return tile.value.rjust(size, "#" if tile.value == "#" else " ")


def _stacked(tile: Tile, size: int) -> list[str]:
    top = _right(tile, size) + " "
    return [top, top if tile.value == "#" else tile.marks.center(size + 1)]


def _shortened(text: str) -> str:
    """In four characters if it can be: 0.85, -.23, +1.0, -400."""
    if "." not in text or "e" in text:
        return text
    sign = "+" if text.startswith("+") else ""
    tries = (f"{float(text):{sign}.{decimals}f}" for decimals in (2, 1, 0))
    unsigned = (each if float(each) else each.lstrip("+-") for each in tries)
    shorter = (each.replace("-0.", "-.").replace("+0.", "+.") for each in unsigned)
    return next((each for each in shorter if len(each) <= 4), text)


def _table(scene: Scene) -> list[str]:
    mdp, states = scene.mdp, listed(scene.mdp)
    scale = scale_of(scene, states, decimals=6)
    table = [("state", scene.quantity, "action")] + [
        (
            state_label(mdp, state),
            "X" if mdp.is_wall(state) else scale.text(scene.values[state]),
            actions_label(mdp, state, scene.actions(state)),
        )
        for state in states
    ]
    widths = [max(len(line[column]) for line in table) for column in range(2)]
    lines = [f"{s:<{widths[0]}}  {u:>{widths[1]}}  {a}".rstrip() for s, u, a in table]
    return lines + unlisted(scene)
