"""Which state is drawn in which cell, for the models that have a board."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..arguments import check_model
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_count
from ..worlds import catmouse, grids
from .places import STEPS, Places, places_of, points_of
from .places import Cell as Cell

ARROWS = dict(zip(STEPS, "←↑•↓→", strict=True))
ASCII_ARROWS = dict(zip(STEPS, "<^ov>", strict=True))
WHOLE_BOARD = 32  # cells on a side, up to which all are drawn
GAP = -1  # in a cell that has no state
LANDMARKS = {"H": "hole", "G": "goal", "C": "cliff"}


class Spot(NamedTuple):
    row: int
    column: int
    state: int


@dataclass(frozen=True)
class Board:
    """A grid world, the mouse's cells while the cat stands still, or `places`. Perhaps a part."""

    height: int
    width: int
    rows: range  # those that are drawn
    columns: range
    start: Cell
    cat: Cell | None
    places: Places | None = None
    has_axes: bool = False  # whether the states are named by their rows and columns
    landmarks: str = ""

    @property
    def directions(self) -> tuple[str, ...]:
        """Of each action; none unless they are moves."""
        if self.places:
            return self.places.directions
        return catmouse.ACTION_NAMES if self.cat else grids.ACTION_NAMES

    @property
    def cheese(self) -> list[Cell]:
        return [(0, 0), (self.height - 1, self.width - 1)] if self.cat else []

    @property
    def is_large(self) -> bool:
        return max(self.height, self.width) > WHOLE_BOARD

    def state(self, row: int, column: int) -> int:
        if self.places:
            return self.places.states.get((row, column), GAP)
        if self.cat:
            return catmouse.encode_state(row, column, *self.cat, self.width)
        return column * self.height + row

    def locate(self, state: int) -> tuple[Cell, Cell | None]:
        """Where the agent is in this state, and where the cat. An added end is off the board."""
        if self.places:
            return self.places.cells.get(state, (GAP, GAP)), None
        if self.cat:
            row, column, cat_row, cat_column = catmouse.decode_state(state, self.width)
            return (row, column), (cat_row, cat_column)
        return (state % self.height, state // self.height), None

    def landmark(self, row: int, column: int) -> str:
        return landmark(self.landmarks, self.state(row, column))

    def spots(self) -> Iterator[Spot]:
        """In reading order."""
        return (Spot(r, c, self.state(r, c)) for r in self.rows for c in self.columns)

    def checked(self, what: str, cell: Cell) -> Cell:
        pair = isinstance(cell, tuple | list) and len(cell) == 2
        if not (pair and cell[0] in range(self.height) and cell[1] in range(self.width)):
            raise ModelError(
                f"{what} must be a row from 0 to {self.height - 1} and a column from 0 to "
                f"{self.width - 1}, not {cell!r}"
            )
        return int(cell[0]), int(cell[1])

    def cut(self, height: int, width: int, around: Cell | None = None) -> "Board":
        """At most so many rows and columns, around a cell or else the start."""
        row, column = self.start if around is None else self.checked("around", around)
        return replace(
            self, rows=_window(row, height, self.height), columns=_window(column, width, self.width)
        )

    def fitted(self, around: Cell | None, side: int = 16) -> "Board":
        """All of a small board, or a square of a large one."""
        side = side if self.is_large else WHOLE_BOARD
        return self.cut(side, side, around)

    def notes(self) -> list[str]:
        """What a reader must know in order to place the picture."""
        notes = []
        if self.cat:
            notes.append("the mouse's moves with the cat at row {}, column {}".format(*self.cat))
        if self.places and self.has_axes:
            order = "(column, row)" if self.places.down.coordinate else "(row, column)"
            notes.append(f"a state is {order}")
        if self.rows.step > 1:
            notes.append(f"one row and column in {self.rows.step}, of {self.width}x{self.height}")
        elif (len(self.rows), len(self.columns)) != (self.height, self.width):
            notes.append(
                f"rows {self.rows[0]} to {self.rows[-1]} and columns {self.columns[0]} to "
                f"{self.columns[-1]}, of {self.width}x{self.height}"
            )
        return notes


def landmark(landmarks: str, state: int) -> str:
    """The word for a place in which nobody stays, if the state is one."""
    return LANDMARKS.get(landmarks[state : state + 1], "")


def board_of(mdp: MDP, cat: Cell | None = None, around: Cell | None = None) -> Board | None:
    """`layout_of`, if every cell is a state and every action a move."""
    board = layout_of(mdp, cat, around)
    if board is None or board.places is None:
        return board
    is_full = len(board.places.cells) == board.height * board.width
    return board if is_full and board.directions else None


def layout_of(mdp: MDP, cat: Cell | None = None, around: Cell | None = None) -> Board | None:
    """The model's whole board, if it has one. The cat stands where it starts, unless moved."""
    shape = mdp.shape or ()
    is_chase = shape == shape[:1] * 4 != () and mdp.num_actions == len(catmouse.ACTION_NAMES)
    if cat is not None and not is_chase:
        raise ModelError("only catmouse has a cat to place")
    if is_chase or _is_grid(mdp):
        (width, height), places = shape[:2], None
    elif places := places_of(mdp):
        height, width = len(places.down.values), len(places.across.values)
    elif around is not None:
        raise ModelError("around picks a part of a board, and this model has none")
    else:
        return None
    has_axes = bool(places and (mdp.state_names or not places.directions))
    looks = (0, 0) if is_chase else None, places, has_axes, mdp.landmarks
    board = Board(height, width, range(height), range(width), (0, 0), *looks)
    start, usual_cat = board.locate(mdp.starts()[0][1])
    return replace(board, start=start, cat=usual_cat if cat is None else board.checked("cat", cat))


def _is_grid(mdp: MDP) -> bool:
    """Whether it is in the lab's order: down each column, with up, down, left and right."""
    if len(mdp.shape or ()) != 2 or mdp.num_actions != len(grids.ACTION_NAMES) or mdp.added_end:
        return False
    names = [str(name).lower() for name in mdp.action_names or grids.ACTION_NAMES]
    return not points_of(mdp, 2) and (
        names == list(grids.ACTION_NAMES) or not set(names) <= {*STEPS}
    )


def with_shape(mdp: MDP, columns: int, rows: int) -> MDP:
    """The same model, to be drawn as a grid. Its states and actions must be in the lab's order."""
    check_model(mdp)
    shape = check_count("columns", columns, 1), check_count("rows", rows, 1)
    if columns * rows != mdp.num_states:
        raise ModelError(
            f"a {columns}x{rows} grid has {columns * rows:,} cells, but the model has "
            f"{mdp.num_states:,} states"
        )
    if mdp.num_actions != len(grids.ACTION_NAMES):
        raise ModelError(f"a grid has 4 actions, but the model has {mdp.num_actions}")
    if points_of(mdp, 2):
        raise ModelError("the model's states are pairs, which place them on a board already")
    shaped = replace(mdp, shape=shape)
    if not _is_grid(shaped):
        raise ModelError("a grid's actions are up, down, left and right, in that order")
    _check_moves(shaped, Board(rows, columns, range(rows), range(columns), (0, 0), None))
    return shaped


def _check_moves(mdp: MDP, board: Board) -> None:
    """Or the arrows would point the wrong way. Some moves may jump, if enough go straight."""
    moves, straight, jumps = Counter[int](), Counter[int](), dict[int, str]()
    for row, column, state in board.spots():
        for action in mdp.actions(state):
            down, right = STEPS[direction := board.directions[action]]
            if row + down in board.rows and column + right in board.columns:
                ahead = board.state(row + down, column + right)
                chances = {successor: p for p, successor in mdp.transitions(state, action)}
                if chances.keys() == {state} or mdp.is_wall(ahead):
                    continue
                moves[action] += 1
                straight[action] += chances.get(ahead, 0.0) > 0.99 * max(chances.values())
                if ahead not in chances:
                    move = f"({direction}) would lead from state {state} to state {ahead}"
                    jumps.setdefault(action, move)
    for action, move in jumps.items():
        # Any model passes for a single row or column if the rest of its moves count as jumps.
        if 4 * straight[action] < moves[action] or 1 in (board.height, board.width):
            raise ModelError(
                f"the model is not {board.width} columns by {board.height} rows: there, action "
                f"{action} {move}. States must run down each column, and actions be up, down, "
                "left, right"
            )


def _window(middle: int, size: int, whole: int) -> range:
    first = max(min(middle - size // 2, whole - size), 0)
    return range(first, min(first + size, whole))
