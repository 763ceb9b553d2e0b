"""Which state is drawn in which cell, for the models that have a board."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..arguments import check_model
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_count
from ..worlds import catmouse, grids

Cell = tuple[int, int]  # row and column, from 0 at the top left

STEPS = dict(zip(catmouse.ACTION_NAMES, catmouse.STEPS, strict=True))  # of each direction
ARROWS = dict(zip(STEPS, "←↑•↓→", strict=True))
ASCII_ARROWS = dict(zip(STEPS, "<^ov>", strict=True))
WHOLE_BOARD = 32  # cells on a side, up to which all are drawn


class Spot(NamedTuple):
    row: int
    column: int
    state: int


@dataclass(frozen=True)
class Board:
    """A grid world, or the mouse's cells while the cat stands still. Perhaps only a part."""

    height: int
    width: int
    rows: range  # those that are drawn
    columns: range
    start: Cell
    cat: Cell | None

    @property
    def directions(self) -> tuple[str, ...]:
        """Of each action."""
        return catmouse.ACTION_NAMES if self.cat else grids.ACTION_NAMES

    @property
    def cheese(self) -> list[Cell]:
        return [(0, 0), (self.height - 1, self.width - 1)] if self.cat else []

    @property
    def is_large(self) -> bool:
        return max(self.height, self.width) > WHOLE_BOARD

    def state(self, row: int, column: int) -> int:
        if self.cat:
            return catmouse.encode_state(row, column, *self.cat, self.width)
        return column * self.height + row

    def locate(self, state: int) -> tuple[Cell, Cell | None]:
        """Where the agent is in this state, and where the cat."""
        if self.cat:
            row, column, cat_row, cat_column = catmouse.decode_state(state, self.width)
            return (row, column), (cat_row, cat_column)
        return (state % self.height, state // self.height), None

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
        if self.rows.step > 1:
            notes.append(f"one row and column in {self.rows.step}, of {self.width}x{self.height}")
        elif (len(self.rows), len(self.columns)) != (self.height, self.width):
            notes.append(
                f"rows {self.rows[0]} to {self.rows[-1]} and columns {self.columns[0]} to "
                f"{self.columns[-1]}, of {self.width}x{self.height}"
            )
        return notes


def board_of(mdp: MDP, cat: Cell | None = None, around: Cell | None = None) -> Board | None:
    """The model's whole board, if it has one. The cat stands where it starts, unless moved."""
    shape = mdp.shape or ()
    is_chase = shape == shape[:1] * 4 != () and mdp.num_actions == len(catmouse.ACTION_NAMES)
    if cat is not None and not is_chase:
        raise ModelError("only catmouse has a cat to place")
    if not is_chase and (len(shape), mdp.num_actions) != (2, len(grids.ACTION_NAMES)):
        if around is not None:
            raise ModelError("around picks a part of a board, and this model has none")
        return None
    width, height = shape[:2]
    board = Board(height, width, range(height), range(width), (0, 0), (0, 0) if is_chase else None)
    start, usual_cat = board.locate(mdp.starts()[0][1])
    return replace(board, start=start, cat=usual_cat if cat is None else board.checked("cat", cat))


def with_shape(mdp: MDP, columns: int, rows: int) -> MDP:
    """The same model, to be drawn as a grid. Its states and actions must be in the lab's order."""
    check_model(mdp)
    shape = check_count("columns", columns, 1), check_count("rows", rows, 1)
    if columns * rows != mdp.num_states:
        raise ModelError(
            f"a {columns}x{rows} grid has {columns * rows:,} cells, but the model has "
            f"{mdp.num_states:,} states"
        )
    shaped = replace(mdp, shape=shape)
    if (board := board_of(shaped)) is None:
        raise ModelError(f"a grid has 4 actions, but the model has {mdp.num_actions}")
    for row, column, state in board.spots():  # or the arrows would point the wrong way
        for action in mdp.actions(state):
            down, right = STEPS[direction := board.directions[action]]
            if row + down in board.rows and column + right in board.columns:
                ahead = board.state(row + down, column + right)
                reached = {successor for _, successor in mdp.transitions(state, action)}
                if ahead not in reached and reached != {state} and not mdp.is_wall(ahead):
                    raise ModelError(
                        f"the model is not {columns} columns by {rows} rows: there, action "
                        f"{action} ({direction}) would lead from state {state} to state {ahead}. "
                        "States must run down each column, and actions be up, down, left, right"
                    )
    return shaped


def _window(middle: int, size: int, whole: int) -> range:
    first = max(min(middle - size // 2, whole - size), 0)
    return range(first, min(first + size, whole))
