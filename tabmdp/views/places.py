"""Where the states lie when their names are numbers or pairs, and which way each action moves."""

import math
import re
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import NamedTuple

from ..pure import MDP
from ..worlds import catmouse

Cell = tuple[int, int]  # row and column, from 0 at the top left
Point = tuple[float, ...]

STEPS = dict(zip(catmouse.ACTION_NAMES, catmouse.STEPS, strict=True))  # of each direction
SYNONYMS = {
    "up": "up u north n ↑ ^",
    "down": "down d south s ↓ v",
    "left": "left l west w ← <",
    "right": "right r east e → >",
    "stay": "stay wait stop noop",
}
DIRECTIONS = {word: direction for direction, words in SYNONYMS.items() for word in words.split()}
NUMERAL = re.compile(r"[-+]?\d+(\.\d+)?")
SPARSEST = 8  # cells for each state, beyond which a map would be mostly empty
SAMPLE = 2000  # states whose moves show which way is up


class Axis(NamedTuple):
    coordinate: int  # 0 for the first number of a pair
    values: list[float]  # from the top, or from the left


class Places(NamedTuple):
    """A cell for each state, but for a few such as "end"."""

    down: Axis
    across: Axis
    cells: dict[int, Cell]
    states: dict[Cell, int]
    directions: tuple[str, ...]  # of each action; none unless they are all moves


def point_of(name: Hashable) -> Point:
    """The numbers that a name consists of, even as text such as "(2, 3)". Otherwise ()."""
    if isinstance(name, str):
        words = [word.strip() for word in name.strip("()[] ").split(",")]
        return tuple(map(float, words)) if all(map(NUMERAL.fullmatch, words)) else ()
    parts = name if isinstance(name, tuple) else (name,)
    numbers = [part for part in parts if isinstance(part, Real) and abs(part) < 1e300]  # type: ignore[operator]
    return tuple(map(float, numbers)) if len(numbers) == len(parts) else ()


def points_of(mdp: MDP, size: int) -> dict[int, Point]:
    """Each state's point, if all the names are so many numbers. A terminal's need not be."""
    points = {}
    for state, name in enumerate(mdp.state_names or ()):
        if len(point := point_of(name)) == size:
            points[state] = point
        elif mdp.actions(state):
            return {}
    return points if len(set(points.values())) == len(points) else {}


def places_of(mdp: MDP) -> Places | None:
    """From the pairs that name the states, or else from the model's shape."""
    points = points_of(mdp, 2)
    if not points and mdp.shape and len(mdp.shape) == 2:
        points = {state: divmod(state, mdp.shape[1]) for state in range(math.prod(mdp.shape))}
    values = [sorted({point[axis] for point in points.values()}) for axis in (0, 1)]
    if len(points) < 2 or len(values[0]) * len(values[1]) > SPARSEST * len(points):
        return None
    directions = _directions(mdp.action_names or ())
    down, across = _oriented(mdp, points, values, directions)
    rows, columns = ({value: at for at, value in enumerate(axis.values)} for axis in (down, across))
    cells = {
        s: (rows[p[down.coordinate]], columns[p[across.coordinate]]) for s, p in points.items()
    }
    return Places(down, across, cells, {cell: state for state, cell in cells.items()}, directions)


def _directions(names: Sequence[Hashable]) -> tuple[str, ...]:
    """Actions named "north" or "up", or steps such as (-1, 0), which go by row and column."""
    by_step: dict[Point, str] = {step: direction for direction, step in STEPS.items()}
    found = [DIRECTIONS.get(str(name).lower()) or by_step.get(point_of(name), "") for name in names]
    opposed = {"up", "down"} <= set(found) or {"left", "right"} <= set(found)
    return tuple(found) if opposed and all(found) and len(set(found)) == len(found) else ()


def _oriented(
    mdp: MDP, points: dict[int, Point], values: list[list[float]], directions: tuple[str, ...]
) -> tuple[Axis, Axis]:
    """The axes along which "down" and "right" lead: a pair may be (row, column), or (x, y)."""
    drift = [[0.0, 0.0], [0.0, 0.0]]  # [down or right][coordinate]
    for state in list(points)[:: len(points) // SAMPLE + 1] if directions else ():
        for action in mdp.actions(state):
            for chance, successor in mdp.transitions(state, action):
                pairs = zip(points.get(successor, points[state]), points[state], strict=True)
                for coordinate, (new, old) in enumerate(pairs):
                    for way, step in enumerate(STEPS[directions[action]]):
                        drift[way][coordinate] += chance * step * ((new > old) - (new < old))
    turned = abs(drift[0][1]) + abs(drift[1][0]) > abs(drift[0][0]) + abs(drift[1][1])

    def axis(way: int) -> Axis:
        coordinate = way ^ turned
        return Axis(coordinate, values[coordinate][:: -1 if drift[way][coordinate] < 0 else 1])

    return axis(0), axis(1)
