"""A model whose states are numbers: its values as a line, and under that its actions."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ..pure import MDP
from ..results.base import Scene
from ..results.named import action_names
from .places import point_of, points_of
from .scenes import WHOLE_TABLE, label, scale_of, state_label
from .shapes import COLOURS, FAINT, LETTER, Drawing, centred, element, group, text, typeset

WIDTH, TALL, SHORT, PAD = 560, 220, 140, 14  # pixels
MOST_POINTS, MOST_LABELLED, MOST_ROWS, MOST_TIED = 500, 12, 12, 6
GRID = "#e4e4e4"

Line = list[tuple[float, int]]  # (its number, the state), ascending
Ticks = list[tuple[float, str]]


def line_of(mdp: MDP) -> Line:
    """Empty if the states are no numbers. Without names, a table serves for as long as it fits."""
    if mdp.state_names is None:
        states = mdp.states[: mdp.num_states - mdp.added_end]
        sample = evenly(states, MOST_POINTS) if mdp.num_states > WHOLE_TABLE else ()
        return [(state, state) for state in sample]
    line = sorted((number, state) for state, (number,) in points_of(mdp, 1).items())
    return [line[at] for at in evenly(range(len(line)), MOST_POINTS)] if len(line) > 2 else []


def evenly(places: range, most: int) -> Sequence[int]:
    """The first, the last, and an even sample between."""
    if len(places) <= most:
        return places
    return [places[round(n * (len(places) - 1) / (most - 1))] for n in range(most)]


class Span(NamedTuple):
    """From numbers to pixels."""

    low: float
    high: float
    first: float
    last: float

    def __call__(self, number: float) -> float:
        spread = self.high / 2 - self.low / 2  # halved, lest it overflow
        share = (number / 2 - self.low / 2) / spread if spread else 0.5
        return round(self.first + share * (self.last - self.first), 1)

    def ticks(self, whole: bool = False) -> Ticks:
        """Some five round numbers."""
        if not (rough := self.high / 6 - self.low / 6) > 1e-9 * abs(self.high) + 1e-300:
            return [(self.low, typeset(f"{self.low:.6g}"))]
        power = 10.0 ** math.floor(math.log10(rough))
        step = max(next(n * power for n in (1, 2, 5, 10) if n * power >= rough), whole)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(n * step, typeset(f"{n * step:.10g}")) for n in steps]


def chart(scene: Scene, line: Line) -> Drawing:
    across = Span(line[0][0], line[-1][0], 2 * PAD, WIDTH - 2 * PAD)
    marks = across.ticks(whole=all(number % 1 == 0 for number, _ in line))
    panels = [(scene.quantity, TALL, *_values(scene, line, across))]
    choices = {number: scene.actions(state)[:MOST_TIED] for number, state in line}
    if any(choices.values()):
        panels.append(("action", *_actions(scene.mdp, choices, across)))
    left = round(max(len(words) for *_, ticks, _ in panels for _, words in ticks) * LETTER) + 8
    elements, top = [], 0
    for name, height, ticks, shapes in panels:
        elements += [text(0, top + 10, name, 12, fill=FAINT), group(left, top + 16)]
        for y, words in ticks:
            elements.append(element("path", d=f"M0 {y}H{WIDTH}", stroke=GRID))
            elements.append(text(-6, y + 4, words, 11, fill=FAINT, text_anchor="end"))
        for number, words in marks:
            elements.append(element("path", d=f"M{across(number)} 0V{height}", stroke=GRID))
            elements.append(centred(across(number), height + 13, words, 11, FAINT))
        elements += [*shapes, "</g>"]
        top += height + 38
    elements.append(centred(left + WIDTH // 2, top + 8, "state", 12, FAINT))
    return Drawing(left + WIDTH, top + 8, elements, None, list(_notes(scene, line, choices)))


def finite(scene: Scene, state: int) -> float | None:
    value = scene.values[state]
    return None if value is None or math.isinf(value) or scene.mdp.is_wall(state) else value


def _values(scene: Scene, line: Line, across: Span) -> tuple[Ticks, list[str]]:
    """A terminal state is a ring apart, since its reward need not continue the line."""
    values = {state: value for _, state in line if (value := finite(scene, state)) is not None}
    low, high = min(values.values(), default=0.0), max(values.values(), default=0.0)
    upward = Span(low, high if high - low > 2 * scene.error_bound else low, TALL - PAD, 1.5 * PAD)
    spots = {s: (across(number), upward(values[s])) for number, s in line if s in values}
    shapes, digits = [], scale_of(scene, list(values)).text
    for joined, stretch in groupby(line, lambda p: p[1] in spots and bool(scene.mdp.actions(p[1]))):
        if joined:
            points = " ".join("{},{}".format(*spots[state]) for _, state in stretch)
            style = {"fill": "none", "stroke": COLOURS[0], "stroke_width": 1.5}
            shapes.append(element("polyline", points=points, **style))
    for state, (x, y) in spots.items():
        ring = scene.mdp.is_terminal(state)
        shapes.append(_dot(x, y, 3.5 if ring or len(line) <= WHOLE_TABLE else 1.2, not ring))
        if len(line) <= MOST_LABELLED:
            shapes.append(centred(x, y - 8, typeset(digits(values[state])), 11, "#000"))
    return [(upward(number), words) for number, words in upward.ticks()], shapes


def _actions(
    mdp: MDP, choices: dict[float, list[int]], across: Span
) -> tuple[int, Ticks, list[str]]:
    """Actions that are numbers have an axis, and any others a row each."""
    used = sorted({action for actions in choices.values() for action in actions})
    points = {action: point_of(action_names(mdp)[action]) for action in used}
    if all(len(point) == 1 for point in points.values()):
        heights = {action: number for action, (number,) in points.items()}
        upward = Span(min(heights.values()), max(heights.values()), SHORT - PAD, PAD)
        height, ticks = SHORT, upward.ticks(whole=all(n % 1 == 0 for n in heights.values()))
    else:
        heights = {action: float(row) for row, action in enumerate(used)}
        height = 20 * min(len(used), MOST_ROWS) + 8
        upward = Span(0, len(used) - 1, PAD, height - PAD)
        rows = evenly(range(len(used)), MOST_ROWS)
        ticks = [(row, label(action_names(mdp)[used[row]])) for row in rows]
    radius = 3.5 if len(choices) <= WHOLE_TABLE else 2
    shapes = [
        _dot(across(number), upward(heights[action]), radius, action == actions[0])
        for number, actions in choices.items()
        for action in actions
    ]
    return height, [(upward(number), words) for number, words in ticks], shapes


def _dot(x: float, y: float, radius: float, filled: bool) -> str:
    paper = COLOURS[0] if filled else "#fff"
    return element("circle", cx=x, cy=y, r=radius, fill=paper, stroke=COLOURS[0])


def _notes(scene: Scene, line: Line, choices: dict[float, list[int]]) -> Iterator[str]:
    mdp = scene.mdp
    if len(line) == MOST_POINTS < mdp.num_states:
        yield f"an even sample of {MOST_POINTS} states, of {mdp.num_states:,}"
    if any(mdp.is_terminal(state) for _, state in line):
        yield "a ring among the values: a terminal state"
    if any(len(actions) > 1 for actions in choices.values()):
        yield "a ring among the actions: tied with the dot"
    if gaps := [state for _, state in line if finite(scene, state) is None]:
        first = state_label(mdp, gaps[0])
        yield f"no finite {scene.quantity} is known at {len(gaps):,} of the states, such as {first}"
