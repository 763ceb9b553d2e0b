"""Pictures in text: a map for a board or pairs, and otherwise a table, perhaps with a line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..pure import MDP
from ..pure.guards.checks import check_count
from ..results.base import Scene
from ..results.named import action_names
from . import scales
from .boards import ARROWS, ASCII_ARROWS, Board, Cell, layout_of
from .lines import Line, Span, finite, line_of
from .scenes import (
    WHOLE_TABLE,
    actions_label,
    is_blank,
    label,
    listed,
    q_columns,
    q_scale_of,
    scale_of,
    scene_of,
    state_label,
    unlisted,
)

CHART_ROWS = 10
CUBE = 0, 95, 135, 175, 215, 255  # the levels of red, green and blue in a 256-colour terminal
WALL_STYLE = "38;5;244"


class Tile(NamedTuple):
    value: str
    marks: str  # arrows, and a word for the cat
    style: str


def to_text(
    subject: object,
    mdp: MDP | None = None,
    *,
    policy: Sequence[int] | None = None,
    cat: Cell | None = None,
    around: Cell | None = None,
    width: int = 80,
    unicode: bool = True,
    colour: bool = False,
) -> str:
    """What `to_svg` draws, in lines of at most `width`. A large board is cut to a part."""
    scene, width = scene_of(subject, mdp, policy), check_count("width", width)
    board, arrows = layout_of(scene.mdp, cat, around), ARROWS if unicode else ASCII_ARROWS
    if scene.q_values is not None and not (board and board.directions):
        return "\n".join(_q_table(scene))
    if board is None:
        line = line_of(scene.mdp) if scene.mdp.num_states > WHOLE_TABLE else []
        return "\n".join([*_chart(scene, line, width), *_table(scene)])
    board = board.fitted(around)
    notes, room = board.notes(), width - _gutter(board)
    if scene.q_values is None:
        tiles = list(_tiles(scene, board, arrows, colour))
        cells, styles = _cells(tiles, len(board.columns), room), [tile.style for tile in tiles]
    else:
        cells = list(_q_cells(scene, board))
        styles, notes = (
            [""] * len(cells),
            [*notes, "each move's Q-value is on its side; * the best"],
        )
    return "\n".join([*_map(cells, styles, board, room), *([""] if notes else []), *notes])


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
        if is_blank(mdp, state):
            yield Tile(board.landmark(row, column) or "#", "", WALL_STYLE if colour else "")
            continue
        value, actions = scene.values[state], scene.actions(state)
        text = scale.text(value, "+" if mdp.is_terminal(state) else "")
        if board.directions:
            marks = "".join(arrows[board.directions[action]] for action in actions)
        else:
            marks = " ".join(label(action_names(mdp)[action], 12) for action in actions[:1])
        style = _style(scale.shade(value)) if colour and value is not None else ""
        yield Tile(text, f"{marks} cat" if (row, column) == board.cat else marks, style)


def _cells(tiles: list[Tile], columns: int, width: int) -> list[list[str]]:
    """The first that fits: arrows beside the values, below them, or fewer digits."""
    digits, marks = max(6, *(len(t.value) for t in tiles)), max(1, *(len(t.marks) for t in tiles))
    short = [tile._replace(value=_shortened(tile.value)) for tile in tiles]
    if (digits + marks + 3) * columns <= width:
        pad = "{} {} " if any(tile.style for tile in tiles) else " {} {}"
        return [[pad.format(" " + _right(t, digits), t.marks.ljust(marks))] for t in tiles]
    if (max(digits, marks) + 1) * columns > width >= 5 * columns and all(
        max(len(tile.value), len(tile.marks)) <= 4 for tile in short
    ):
        return [_stacked(tile, 4) for tile in short]
    return [_stacked(tile, max(digits, marks)) for tile in tiles]


def _q_cells(scene: Scene, board: Board) -> Iterator[list[str]]:
    """Three lines and a gap: up; left, stay and right; down."""
    states = [state for _, _, state in board.spots() if not is_blank(scene.mdp, state)]
    scale, q_values = q_scale_of(scene, states), scene.q_values or []
    across = [way for way in ("left", "stay", "right") if way != "stay" or way in board.directions]

    def by_direction(state: int) -> dict[str, str]:
        own, best = q_values[state].items(), scene.actions(state)
        return {board.directions[a]: scale.text(q) + " *"[a in best] for a, q in own}

    texts = {state: by_direction(state) for state in states}
    size = max([5, *(len(text) for own in texts.values() for text in own.values())])
    for row, column, state in board.spots():
        if own := texts.get(state):
            sides = " ".join(own.get(way, "").rjust(size) for way in across)
            lines = [own.get("up", "").rjust(size), sides, own.get("down", "").rjust(size)]
        elif state in texts:
            lines = ["", scale.text(scene.values[state], "+"), ""]
        else:
            word = board.landmark(row, column)
            lines = ["", word, ""] if word else ["#" * size] * 3
        yield [line.center((size + 1) * len(across) + 2) for line in [*lines, ""]]


def _gutter(board: Board) -> int:
    """Room for the numbers of the rows."""
    if not board.places or not board.has_axes:
        return 0
    return 2 + max(len(f"{value:g}") for value in board.places.down.values)


def _map(cells: list[list[str]], styles: list[str], board: Board, width: int) -> Iterator[str]:
    """In bands of columns, if they are too many."""
    columns, size, gutter = board.columns, len(cells[0][0]), _gutter(board)
    axes, per_band = board.places if gutter else None, max(width // size, 1)
    for first in range(0, len(columns), per_band):
        band = range(len(columns))[first : first + per_band]
        gap = "\n" if first else ""
        if axes:
            numbers = (f"{axes.across.values[columns[at]]:g}".center(size) for at in band)
            yield (gap + " " * gutter + "".join(numbers)).rstrip()
        elif len(band) < len(columns):
            yield f"{gap}columns {columns[band[0]]} to {columns[band[-1]]}"
        for row, left in zip(board.rows, range(0, len(cells), len(columns)), strict=True):
            for line in range(len(cells[0])):
                number = (
                    f"{axes.down.values[row]:g} |" if axes and not line else ("|" if axes else "")
                )
                pieces = (painted(cells[left + at][line], styles[left + at]) for at in band)
                yield (number.rjust(gutter) + "".join(pieces)).rstrip()


def _right(tile: Tile, size: int) -> str:
    return tile.value.rjust(size, "#" if tile.value == "#" else " ")


def _stacked(tile: Tile, size: int) -> list[str]:
    top = _right(tile, size) + " "
    return [top, top if tile.value == "#" else tile.marks.center(size + 1)]


def _shortened(text: str) -> str:
    """In four characters if it can be: 0.85, -.23, +1.0, -400, or C for cliff."""
    if text.isalpha():
        return text if len(text) <= 4 else text[0].upper()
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


def _q_table(scene: Scene) -> list[str]:
    mdp, states, actions = scene.mdp, listed(scene.mdp), q_columns(scene)
    scale, q_values = q_scale_of(scene, states), scene.q_values or []
    table = [["state", *(label(action_names(mdp)[action]) + " " for action in actions)]]
    for state in states:
        own, best = q_values[state], scene.actions(state)
        texts = (scale.text(own[a]) + " *"[a in best] if a in own else "" for a in actions)
        table.append([state_label(mdp, state), *texts])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in table]
    is_cut = len(actions) < mdp.num_actions
    cut = f"; {len(actions)} of {mdp.num_actions:,} actions" if is_cut else ""
    return [*lines, *unlisted(scene), f"* the best{cut}"]


def _chart(scene: Scene, line: Line, width: int) -> list[str]:
    """The shape of the values, of which a cut table shows too few."""
    points = [(x, value) for x, state in line if (value := finite(scene, state)) is not None]
    heights = [value for _, value in points]
    if not points or max(heights) - min(heights) <= 2 * scene.error_bound:
        return []
    labels = {0: f"{max(heights):.4g}", CHART_ROWS - 1: f"{min(heights):.4g}"}
    gutter = max(map(len, labels.values()))
    columns = max(min(width - gutter - 2, len(line), 100), 2)
    across = Span(line[0][0], line[-1][0], 0, columns - 1)
    upward = Span(min(heights), max(heights), CHART_ROWS - 1, 0)
    dots = {(round(upward(value)), round(across(x))) for x, value in points}
    rows = [
        f"{labels.get(row, ''):>{gutter}} |"
        + "".join(" *"[(row, at) in dots] for at in range(columns))
        for row in range(CHART_ROWS)
    ]
    first, last = (state_label(scene.mdp, line[end][1]) for end in (0, -1))
    ends = first + f"{scene.quantity} by state".center(columns - len(first) - len(last)) + last
    return [*map(str.rstrip, rows), " " * (gutter + 2) + ends, ""]
