"""A board in SVG: cell by cell, with Q-values as triangles, or as colours alone."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from ..results.base import Scene
from ..results.named import action_names
from .boards import GAP, Board
from .places import STEPS, point_of
from .scales import SHADES, Scale, fill
from .scenes import is_blank, label, q_scale_of, scale_of
from .shapes import (
    COLOURS,
    FAINT,
    LETTER,
    UNKNOWN,
    WALL,
    Drawing,
    box,
    centred,
    colours,
    element,
    group,
    text,
    typeset,
)

CELL, Q_CELL, GUTTER = 60, 104, 38  # pixels
OVERVIEW = 200  # cells on a side
MOST_KEYED = 12  # actions in a key
ARROW = "M0 -1.3h7v-3.2l7 4.5l-7 4.5v-3.2h-7z"  # pointing right, from the origin
PIT = "#333"


def heat_map(scene: Scene, board: Board) -> Drawing:
    """Each cell with its value and its arrows, or with a triangle for each move."""
    mdp, spots, q_values = scene.mdp, list(board.spots()), scene.q_values
    states = [state for _, _, state in spots if not is_blank(mdp, state)]
    scale = scale_of(scene, states) if q_values is None else q_scale_of(scene, states)
    size, choices = CELL if q_values is None else Q_CELL, {s: scene.actions(s) for s in states}
    elements = []
    for row, column, state in spots:
        x, y = (column - board.columns[0]) * size, (row - board.rows[0]) * size
        if state not in choices:
            elements += _blank(x, y, size, board.landmark(row, column))
            continue
        marks = {
            "cat": (row, column) == board.cat,
            "cheese": (row, column) in board.cheese,
            "start": state == mdp.start and not board.cat,
        }
        words = ", ".join(word for word, applies in marks.items() if applies)
        if q_values is not None and mdp.actions(state):
            cell = _triangles(scale, board, q_values[state], choices[state], words)
        else:
            cell = _cell(scene, scale, board, state, choices[state], words, size)
        elements.append("".join([group(x, y), *cell, "</g>"]))
    arrows = [[board.directions[a] for a in each] for each in choices.values() if board.directions]
    arrows = arrows if q_values is None else []
    key = {
        "grey: wall": any(s != GAP and mdp.is_wall(s) for _, _, s in spots),
        "grey: no such state": any(state == GAP for _, _, state in spots),
        "framed: terminal": any(map(mdp.is_terminal, states)),
        "several arrows: a tie": any(len(directions) > 1 for directions in arrows),
        "dot: stay": any("stay" in directions for directions in arrows),
        "above a value: the action": not board.directions and any(choices.values()),
        "bold: the best": q_values is not None,
        "circle: stay": q_values is not None and "stay" in board.directions,
        "?: never visited": any(scene.values[state] is None for state in states),
    }
    notes = [*board.notes(), " · ".join(entry for entry, used in key.items() if used)]
    width, height = len(board.columns) * size, len(board.rows) * size
    drawing = Drawing(width, height, elements, scale, list(filter(None, notes)))
    return _with_axes(drawing, board, size)


def _blank(x: int, y: int, size: int, landmark: str) -> list[str]:
    """A wall, or a place in which nobody stays."""
    if not landmark:
        return [box(x + 1, y + 1, size - 2, size - 2, fill=WALL, rx=3)]
    paper, pen = (UNKNOWN, PIT) if landmark == "goal" else (PIT, UNKNOWN)
    return [
        box(x + 2, y + 2, size - 4, size - 4, fill=paper, stroke=PIT, stroke_width=2, rx=3),
        centred(x + size // 2, y + size // 2 + 5, landmark, 14, pen, font_weight="bold"),
    ]


def _cell(
    scene: Scene, scale: Scale, board: Board, state: int, actions: list[int], words: str, size: int
) -> Iterator[str]:
    """The arrows have the top of the cell and the value the bottom, so they never overlap."""
    middle, value, terminal = size // 2, scene.values[state], scene.mdp.is_terminal(state)
    paper, pen = colours(scale, value)
    yield box(1, 1, size - 2, size - 2, fill=paper, rx=3, stroke=WALL if value is None else "none")
    if terminal:
        yield box(5, 5, size - 10, size - 10, fill="none", stroke=pen, stroke_width=1.5, rx=2)
    if words:
        yield text(4, 10, words, 8 if "," in words else 9, fill=pen, font_weight="bold")
    if board.directions:
        for action in actions:
            yield _arrow(board.directions[action], pen, alone=len(actions) == 1)
    elif actions:
        name = label(action_names(scene.mdp)[actions[0]], 10)
        yield centred(middle, 30, name, min(14, 96 // max(len(name), 1)), pen, font_weight="bold")
    digits = typeset(scale.text(value, "+" if terminal else ""))
    height = min(13, (80 if terminal else 92) * size // CELL // len(digits))
    yield centred(middle, 53 if actions else middle + 5, digits, height, pen)


def _arrow(direction: str, pen: str, alone: bool) -> str:
    if direction == "stay":
        return element("circle", cx=CELL // 2, cy=26, r=4, fill=pen)
    turn = round(math.degrees(math.atan2(*STEPS[direction])))
    place = f"translate({CELL // 2} 26) rotate({turn})" + " scale(1.4) translate(-7)" * alone
    return element("path", d=ARROW, transform=place, fill=pen)


def _triangles(
    scale: Scale, board: Board, q_values: Mapping[int, float], best: list[int], words: str
) -> Iterator[str]:
    """Each move has the triangle on its side of the cell, and staying a circle in the middle."""
    middle, reach = Q_CELL // 2, Q_CELL // 2 - 2
    crowded = "stay" in board.directions
    yield box(2, 2, Q_CELL - 4, Q_CELL - 4, fill=UNKNOWN, stroke=WALL)
    for action in sorted(q_values, key=lambda action: board.directions[action] == "stay"):
        down, right = STEPS[board.directions[action]]
        paper, pen = colours(scale, q_values[action])
        if down or right:
            x, y = middle + reach * right, middle + reach * down
            corners = [(x + side * down, y + side * right) for side in (-reach, reach)]
            points = " ".join(f"{x},{y}" for x, y in [(middle, middle), *corners])
            yield element("polygon", points=points, fill=paper, stroke="#fff")
        else:
            yield element("circle", cx=middle, cy=middle, r=16, fill=paper, stroke="#fff")
        digits = typeset(scale.text(q_values[action]))
        size = min(12, (52 if crowded else 70) // len(digits))
        x, y = middle + (33 if crowded else 28) * right, middle + 4 + 36 * down
        weight = {"font_weight": "bold", "text_decoration": "underline"} if action in best else {}
        yield centred(x, y, digits, size, pen, **weight)
        if words and down > 0:
            yield centred(middle, y - 13, words, 8, pen)


def overview(scene: Scene, board: Board) -> Drawing:
    """Colours alone, over an even sample of the cells. Actions that are no moves get a panel."""
    mdp, stride = scene.mdp, math.ceil(max(board.height, board.width) / OVERVIEW)
    board = replace(board, rows=board.rows[::stride], columns=board.columns[::stride])
    states = [state for _, _, state in board.spots() if not is_blank(mdp, state)]
    scale, fills = scale_of(scene, states), list(map(fill, range(SHADES)))
    side = max(len(board.rows), len(board.columns))
    zoom = 800 // side if board.directions else min(440 // side, 28)

    def paper(state: int) -> str:
        return UNKNOWN if (value := scene.values[state]) is None else fills[scale.shade(value)]

    size = len(board.columns) * zoom, len(board.rows) * zoom
    walls = any(is_blank(mdp, state) for _, _, state in board.spots())
    key = ["grey: no such state" if board.places else "grey: wall"] if walls else []
    squares = _squares(scene, board, zoom, paper)
    values = _with_axes(Drawing(*size, squares, scale, board.notes() + key), board, zoom)
    chosen = {} if board.directions else {s: each[0] for s in states if (each := scene.actions(s))}
    if not chosen:
        return values
    policy = _policy(scene, board, zoom, chosen)
    left = values.width + 16
    elements = [*values.elements, group(left, 0), *policy.elements, "</g>"]
    notes = [f"left: the {scene.quantity}; right: the action", *values.notes]
    return Drawing(left + policy.width, max(values.height, policy.height), elements, scale, notes)


def _policy(scene: Scene, board: Board, zoom: int, chosen: dict[int, int]) -> Drawing:
    """A colour for each action, with a key; and where it fits, its name in each cell."""
    names = {action: action_names(scene.mdp)[action] for action in sorted(set(chosen.values()))}
    points = {action: point_of(name) for action, name in names.items()}
    if all(len(point) == 1 for point in points.values()):
        scale, order = (
            Scale.of(p for (p,) in points.values()),
            sorted(names, key=points.__getitem__),
        )
        inks = {action: colours(scale, points[action][0]) for action in reversed(order)}
    else:
        inks = {action: (COLOURS[n % len(COLOURS)], "#fff") for n, action in enumerate(names)}
    elements = _squares(
        scene, board, zoom, lambda s: inks[chosen[s]][0] if s in chosen else UNKNOWN
    )
    words = {action: label(name) for action, name in names.items()}
    if max(map(len, words.values())) * 6 + 2 <= zoom >= 14:
        for row, column, state in board.spots():
            if (action := chosen.get(state)) is not None:
                x, y = column * zoom + zoom // 2, row * zoom + zoom // 2 + 4
                elements.append(centred(x, y, words[action], 10, inks[action][1]))
    width, keyed = len(board.columns) * zoom, list(inks)[:: math.ceil(len(inks) / MOST_KEYED)]
    for line, action in enumerate(keyed):
        elements.append(box(width + 10, 18 * line, 14, 14, fill=inks[action][0]))
        elements.append(text(width + 30, 18 * line + 12, words[action], 12))
    room = 30 + LETTER * max(len(words[action]) for action in keyed)
    height = max(len(board.rows) * zoom, 18 * len(keyed))
    return _with_axes(Drawing(width + room, height, elements, None, []), board, zoom)


def _squares(scene: Scene, board: Board, zoom: int, paper: Callable[[int], str]) -> list[str]:
    """One path for each colour."""
    stride, paths = board.rows.step, defaultdict[str, list[str]](list)
    for row, column, state in board.spots():
        square = f"M{column // stride} {row // stride}h1v1h-1z"
        paths[WALL if is_blank(scene.mdp, state) else paper(state)].append(square)
    style = {"transform": f"scale({zoom})", "shape_rendering": "crispEdges"}
    return [element("path", **style, fill=f, d="".join(squares)) for f, squares in paths.items()]


def _with_axes(drawing: Drawing, board: Board, size: int) -> Drawing:
    """The numbers of the pairs, to the left and above."""
    if not board.places or not board.has_axes:
        return drawing
    down, across, labels = board.places.down.values, board.places.across.values, []
    for at, row in list(enumerate(board.rows))[:: math.ceil(16 / size)]:
        y = at * size + size // 2 + 4
        labels.append(text(-6, y, typeset(f"{down[row]:g}"), 11, fill=FAINT, text_anchor="end"))
    widest = max(len(f"{across[column]:g}") for column in board.columns)
    for at, column in list(enumerate(board.columns))[:: math.ceil((7 * widest + 5) / size)]:
        labels.append(centred(at * size + size // 2, -5, typeset(f"{across[column]:g}"), 11, FAINT))
    elements = [group(GUTTER, 16), *drawing.elements, *labels, "</g>"]
    return Drawing(drawing.width + GUTTER, drawing.height + 16, elements, *drawing[3:])
