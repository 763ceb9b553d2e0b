"""Pictures in SVG: a heat map for a board or pairs, a line for numbers, and otherwise a table."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from ..pure import MDP, ModelError
from ..pure.guards.checks import check_count
from ..results.base import Scene
from ..results.named import action_names
from .boards import Cell, layout_of
from .heat_maps import heat_map, overview
from .lines import chart, line_of
from .scales import SHADES, Scale, fill
from .scenes import (
    actions_label,
    label,
    listed,
    q_columns,
    q_scale_of,
    scale_of,
    scene_of,
    state_label,
    unlisted,
)
from .shapes import FAINT, LETTER, Drawing, box, colours, group, text, typeset

MARGIN, HEADING, LINE, LEGEND = 16, 30, 22, 4 * SHADES  # pixels
WHOLE_MAP = 12  # cells on a side, up to which a map without arrows has its digits
OPENING = '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}"'


class Svg(str):
    """Text to save as UTF-8, which Jupyter shows as its picture."""

    def _repr_svg_(self) -> str:
        return str(self)


def to_svg(
    subject: object,
    mdp: MDP | None = None,
    *,
    policy: Sequence[int] | None = None,
    cat: Cell | None = None,
    around: Cell | None = None,
    title: str | None = None,
) -> Svg:
    """A model, a result or an agent; or plain utilities or Q-values, with their `mdp`.

    A large board shows only colours, or its cells `around` one of them.
    """
    scene = scene_of(subject, mdp, policy)
    board = layout_of(scene.mdp, cat, around)
    if scene.q_values is not None:
        moves = board if board and board.directions else None
        drawing = heat_map(scene, moves.fitted(around)) if moves else _q_table(scene)
    elif board is None:
        drawing = chart(scene, line) if (line := line_of(scene.mdp)) else _table(scene)
    elif around is None and board.directions and board.is_large:
        drawing = overview(scene, board)
        scene = scene._replace(caption=scene.caption.replace(" and policy", ""))
    elif around is None and not board.directions and max(board.height, board.width) > WHOLE_MAP:
        drawing = overview(scene, board)
    else:
        drawing = heat_map(scene, board.fitted(around))
    heading = scene.caption if title is None else f"{label(title)}: {_lower(scene.caption)}"
    return Svg(_framed(drawing, heading, scene.quantity))


def side_by_side(pictures: Iterable[str], columns: int = 2) -> Svg:
    """Several of `to_svg`'s pictures as one, in rows of so many."""
    pictures, columns = list(pictures), check_count("columns", columns, 1)
    opening = re.compile(OPENING.format(r"(\d+)", r"(\d+)"))
    sizes = [found for each in pictures if isinstance(each, str) and (found := opening.match(each))]
    if not pictures or len(sizes) < len(pictures):
        raise ModelError("side_by_side takes a list of what to_svg returns")
    width, height = (max(int(size[side]) for size in sizes) for side in (1, 2))
    whole = width * min(columns, len(pictures)), height * math.ceil(len(pictures) / columns)
    parts = [OPENING.format(*whole) + ">", box(0, 0, *whole, fill="#fff")]
    for place, picture in enumerate(pictures):
        parts += [group(place % columns * width, place // columns * height), picture, "</g>"]
    return Svg("\n".join([*parts, "</svg>\n"]))


def _framed(drawing: Drawing, heading: str, quantity: str) -> str:
    """The heading above, and the colour scale and notes below."""
    words = max([1.1 * len(heading), *(0.8 * len(note) for note in drawing.notes)]) * LETTER
    width = math.ceil(max(drawing.width, words, LEGEND + 80)) + 2 * MARGIN
    below = math.ceil(HEADING + drawing.height) + 14
    legend = list(_legend(drawing.scale, below, quantity)) if drawing.scale else []
    below -= 0 if legend else 40
    height = below + 30 + 18 * len(drawing.notes) + 2 * MARGIN
    notes = (text(0, below + 46 + 18 * n, t, 12, fill=FAINT) for n, t in enumerate(drawing.notes))
    lines = [
        OPENING.format(width, height) + ' role="img" font-family="Helvetica, Arial, sans-serif">',
        f"<title>{escape(heading)}</title>",
        box(0, 0, width, height, fill="#fff"),
        group(MARGIN, MARGIN),
        text(0, 15, heading, 15, font_weight="bold"),
        group(0, HEADING),
        *drawing.elements,
        "</g>",
        *legend,
        *notes,
        "</g></svg>\n",
    ]
    return "\n".join(lines)


def _legend(scale: Scale, top: int, quantity: str) -> Iterator[str]:
    step = LEGEND // SHADES
    for shade in range(SHADES):
        yield box(shade * step, top, step, 10, fill=fill(shade), shape_rendering="crispEdges")
    yield text(LEGEND + 8, top + 9, quantity, 12, fill=FAINT)
    for shade, digits in scale.ends():
        anchor = {0: "start", SHADES - 1: "end"}.get(shade, "middle")
        x = step * (shade + {"start": 0, "middle": 0.5, "end": 1}[anchor])
        yield text(x, top + 25, typeset(digits), 12, fill=FAINT, text_anchor=anchor)


def _table(scene: Scene) -> Drawing:
    mdp, states = scene.mdp, listed(scene.mdp)
    scale = scale_of(scene, states)
    names = [state_label(mdp, state) for state in states]
    actions = [actions_label(mdp, state, scene.actions(state)) for state in states]
    left = round(max(5, *map(len, names)) * LETTER) + 12
    right = left + 100
    headings = {0: "state", left: scene.quantity, right + 12: "action" if any(actions) else ""}
    elements = [text(x, 14, heading, 12, fill=FAINT) for x, heading in headings.items()]
    for state, name, action in zip(states, names, actions, strict=True):
        top, value = (state + 1) * LINE, scene.values[state]
        elements += [text(0, top + 15, name, 13), text(right + 12, top + 15, action, 13)]
        if not mdp.is_wall(state):
            paper, pen = colours(scale, value)
            digits = typeset(scale.text(value))
            elements += [
                box(left, top, right - left, LINE - 2, fill=paper, rx=3),
                text(right - 6, top + 15, digits, 13, fill=pen, text_anchor="end"),
            ]
    width = right + 12 + max(6, *map(len, actions)) * LETTER
    return Drawing(width, (len(states) + 1) * LINE, elements, scale, unlisted(scene))


def _q_table(scene: Scene) -> Drawing:
    """A row for each state and a column for each action."""
    mdp, states, actions = scene.mdp, listed(scene.mdp), q_columns(scene)
    scale, q_values = q_scale_of(scene, states), scene.q_values or []
    names = [label(action_names(mdp)[action]) for action in actions]
    left = round(max(5, *(len(state_label(mdp, state)) for state in states)) * LETTER) + 12
    step = round(max([9, *map(len, names)]) * LETTER) + 8
    elements = [text(0, 14, "state", 12, fill=FAINT)]
    for column, name in enumerate(names, 1):
        elements.append(text(left + column * step - 8, 14, name, 12, fill=FAINT, text_anchor="end"))
    for state in states:
        top, best = (state + 1) * LINE, scene.actions(state)
        elements.append(text(0, top + 15, state_label(mdp, state), 13))
        for column, action in enumerate(actions):
            if (q := q_values[state].get(action)) is not None:
                (paper, pen), x = colours(scale, q), left + column * step
                style = {
                    "text_anchor": "end",
                    "font_weight": "bold" if action in best else "normal",
                }
                elements.append(box(x, top, step - 2, LINE - 2, fill=paper, rx=3))
                digits = typeset(scale.text(q))
                elements.append(text(x + step - 8, top + 15, digits, 13, fill=pen, **style))
    is_cut = len(actions) < mdp.num_actions
    cut = f" · {len(actions)} of {mdp.num_actions:,} actions" if is_cut else ""
    size = left + len(actions) * step, (len(states) + 1) * LINE
    return Drawing(*size, elements, scale, [f"bold: the best{cut}", *unlisted(scene)])


def _lower(sentence: str) -> str:
    return sentence if sentence.startswith("Q-") else sentence[0].lower() + sentence[1:]
