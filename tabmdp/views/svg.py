"""Pictures in SVG: a heat map for a model with a board, and a table for any other."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import NamedTuple

from ..results.base import Scene
from .boards import STEPS, Board, Cell, board_of
from .scales import SHADES, Scale, fill, ink
from .scenes import actions_label, label, listed, scale_of, scene_of, state_label, unlisted

CELL, MARGIN, HEADING, LINE, LEGEND = 60, 16, 30, 22, 4 * SHADES  # pixels
LETTER = 8.2  # a generous width for one
OVERVIEW = 200  # cells on a side
WALL, UNKNOWN, FAINT = "#d4d4d4", "#fff", "#555"
ARROW = "M0 -1.3h7v-3.2l7 4.5l-7 4.5v-3.2h-7z"  # pointing right, from the origin


class Drawing(NamedTuple):
    width: float
    height: float
    elements: list[str]
    scale: Scale
    notes: list[str]


def to_svg(
    subject: object,
    *,
    cat: Cell | None = None,
    around: Cell | None = None,
    title: str | None = None,
) -> str:
    """A model or result. A large board shows only colours, or its cells `around` one of them."""
    scene = scene_of(subject)
    board = board_of(scene.mdp, cat, around)
    if board is None:
        drawing = _table(scene)
    elif around is not None or not board.is_large:
        drawing = _heat_map(scene, board.fitted(around))
    else:
        drawing = _overview(scene, board)
        scene = scene._replace(caption=scene.caption.replace(" and policy", ""))
    heading = scene.caption if title is None else f"{label(title)}: {_lower(scene.caption)}"
    return _framed(drawing, heading, scene.quantity)


def _framed(drawing: Drawing, heading: str, quantity: str) -> str:
    """The heading above, and the colour scale and notes below."""
    words = max([1.1 * len(heading), *(0.8 * len(note) for note in drawing.notes)]) * LETTER
    width = math.ceil(max(drawing.width, words, LEGEND + 80)) + 2 * MARGIN
    below = math.ceil(HEADING + drawing.height) + 14
    height = below + 30 + 18 * len(drawing.notes) + 2 * MARGIN
    notes = (_text(0, below + 46 + 18 * n, t, 12, fill=FAINT) for n, t in enumerate(drawing.notes))
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="Helvetica, Arial, sans-serif">',
        f"<title>{escape(heading)}</title>",
        _box(0, 0, width, height, fill="#fff"),
        _group(MARGIN, MARGIN),
        _text(0, 15, heading, 15, font_weight="bold"),
        _group(0, HEADING),
        *drawing.elements,
        "</g>",
        *_legend(drawing.scale, below, quantity),
        *notes,
        "</g></svg>\n",
    ]
    return "\n".join(lines)


def _legend(scale: Scale, top: int, quantity: str) -> Iterator[str]:
    step = LEGEND // SHADES
    for shade in range(SHADES):
        yield _box(shade * step, top, step, 10, fill=fill(shade), shape_rendering="crispEdges")
    yield _text(LEGEND + 8, top + 9, quantity, 12, fill=FAINT)
    for shade, text in scale.ends():
        anchor = {0: "start", SHADES - 1: "end"}.get(shade, "middle")
        x = step * (shade + {"start": 0, "middle": 0.5, "end": 1}[anchor])
        yield _text(x, top + 25, _typeset(text), 12, fill=FAINT, text_anchor=anchor)


def _heat_map(scene: Scene, board: Board) -> Drawing:
    mdp, spots = scene.mdp, list(board.spots())
    states = [spot.state for spot in spots]
    scale, choices, elements = scale_of(scene, states), list(map(scene.actions, states)), []
    for (row, column, state), actions in zip(spots, choices, strict=True):
        x, y = (column - board.columns[0]) * CELL, (row - board.rows[0]) * CELL
        if mdp.is_wall(state):
            elements.append(_box(x + 1, y + 1, CELL - 2, CELL - 2, fill=WALL, rx=3))
            continue
        marks = {
            "cat": (row, column) == board.cat,
            "cheese": (row, column) in board.cheese,
            "start": state == mdp.start and not board.cat,
        }
        words = [word for word, applies in marks.items() if applies]
        directions = [board.directions[action] for action in actions]
        cell = _cell(scale, scene.values[state], directions, words, mdp.is_terminal(state))
        elements.append("".join([_group(x, y), *cell, "</g>"]))
    key = {
        "grey: wall": any(map(mdp.is_wall, states)),
        "framed: terminal": any(map(mdp.is_terminal, states)),
        "several arrows: a tie": any(len(actions) > 1 for actions in choices),
        "dot: stay": any(board.directions[a] == "stay" for actions in choices for a in actions),
        "?: never visited": any(scene.values[s] is None and not mdp.is_wall(s) for s in states),
    }
    notes = [*board.notes(), " · ".join(entry for entry, used in key.items() if used)]
    size = len(board.columns) * CELL, len(board.rows) * CELL
    return Drawing(*size, elements, scale, list(filter(None, notes)))


def _cell(
    scale: Scale, value: float | None, directions: list[str], words: list[str], terminal: bool
) -> Iterator[str]:
    """The arrows have the top of the cell and the value the bottom, so they never overlap."""
    middle = CELL // 2
    paper, pen = _colours(scale, value)
    yield _box(1, 1, CELL - 2, CELL - 2, fill=paper, rx=3, stroke=WALL if value is None else "none")
    if terminal:
        yield _box(5, 5, CELL - 10, CELL - 10, fill="none", stroke=pen, stroke_width=1.5, rx=2)
    if words:
        size = 8 if len(words) > 1 else 9
        yield _text(4, 10, ", ".join(words), size, fill=pen, font_weight="bold")
    for direction in directions:
        down, right = STEPS[direction]
        if direction == "stay":
            yield f'<circle cx="{middle}" cy="26" r="4" fill="{pen}"/>'
            continue
        turn = round(math.degrees(math.atan2(down, right)))
        alone = " scale(1.4) translate(-7)" if len(directions) == 1 else ""
        place = f"translate({middle} 26) rotate({turn}){alone}"
        yield f'<path d="{ARROW}" transform="{place}" fill="{pen}"/>'
    text = _typeset(scale.text(value, "+" if terminal else ""))
    size = min(13, (80 if terminal else 92) // len(text))
    yield _text(middle, 53 if directions else 35, text, size, fill=pen, text_anchor="middle")


def _overview(scene: Scene, board: Board) -> Drawing:
    """One path for each colour, over an even sample of the cells."""
    stride = math.ceil(max(board.height, board.width) / OVERVIEW)
    board = replace(board, rows=board.rows[::stride], columns=board.columns[::stride])
    spots, paths = list(board.spots()), defaultdict[str, list[str]](list)
    scale = scale_of(scene, [spot.state for spot in spots])
    fills = list(map(fill, range(SHADES)))
    for row, column, state in spots:
        value = scene.values[state]
        paper = UNKNOWN if value is None else fills[scale.shade(value)]
        square = f"M{column // stride} {row // stride}h1v1h-1z"
        paths[WALL if scene.mdp.is_wall(state) else paper].append(square)
    zoom = 800 // max(len(board.rows), len(board.columns))
    elements = [
        f'<path transform="scale({zoom})" shape-rendering="crispEdges" fill="{paper}" '
        f'd="{"".join(squares)}"/>'
        for paper, squares in paths.items()
    ]
    size = len(board.columns) * zoom, len(board.rows) * zoom
    key = ["grey: wall"] if WALL in paths else []
    return Drawing(*size, elements, scale, board.notes() + key)


def _table(scene: Scene) -> Drawing:
    mdp, states = scene.mdp, listed(scene.mdp)
    scale = scale_of(scene, states)
    names = [state_label(mdp, state) for state in states]
    actions = [actions_label(mdp, state, scene.actions(state)) for state in states]
    left = round(max(5, *map(len, names)) * LETTER) + 12
    right = left + 100
    headings = {0: "state", left: scene.quantity, right + 12: "action" if any(actions) else ""}
    elements = [_text(x, 14, heading, 12, fill=FAINT) for x, heading in headings.items()]
    for state, name, action in zip(states, names, actions, strict=True):
        top, value = (state + 1) * LINE, scene.values[state]
        elements += [_text(0, top + 15, name, 13), _text(right + 12, top + 15, action, 13)]
        if not mdp.is_wall(state):
            paper, pen = _colours(scale, value)
            text = _typeset(scale.text(value))
            elements += [
                _box(left, top, right - left, LINE - 2, fill=paper, rx=3),
                _text(right - 6, top + 15, text, 13, fill=pen, text_anchor="end"),
            ]
    width = right + 12 + max(6, *map(len, actions)) * LETTER
    return Drawing(width, (len(states) + 1) * LINE, elements, scale, unlisted(scene))


def _colours(scale: Scale, value: float | None) -> tuple[str, str]:
    return (UNKNOWN, FAINT) if value is None else (fill(shade := scale.shade(value)), ink(shade))


def _typeset(number: str) -> str:
    return number.replace("-", "−").replace("inf", "∞")


def _lower(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _group(x: int, y: int) -> str:
    return f'<g transform="translate({x} {y})">'


def _box(x: float, y: float, width: float, height: float, **style: object) -> str:
    return f"<rect{_attributes(x=x, y=y, width=width, height=height, **style)}/>"


def _text(x: float, y: float, text: str, size: int, **style: object) -> str:
    return f"<text{_attributes(x=x, y=y, font_size=size, **style)}>{escape(text)}</text>"


def _attributes(**values: object) -> str:
    return "".join(f' {name.replace("_", "-")}="{value}"' for name, value in values.items())
