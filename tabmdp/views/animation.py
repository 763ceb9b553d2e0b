"""A walk as frames of text."""

from collections.abc import Iterator, Sequence

from ..pure import MDP
from ..results.base import followed
from .boards import ARROWS, ASCII_ARROWS, GAP, LANDMARKS, Board, layout_of
from .scales import hundredths
from .scenes import actions_label, state_label
from .terminal import WALL_STYLE, painted
from .walks import Walk

TILE = 4  # characters
STYLES = {"M": "1;97;44", "@": "1;97;44", "C": "1;30;43", "X": "1;97;41", "#": WALL_STYLE}


def frames(
    mdp: MDP,
    policy: Sequence[int],
    walk: Walk,
    *,
    width: int = 80,
    height: int = 24,
    unicode: bool = True,
    colour: bool = False,
) -> Iterator[str]:
    """On a board too large for the screen, the view follows the agent."""
    board, arrows, place = _board(mdp), ARROWS if unicode else ASCII_ARROWS, None
    for step, (state, score, discounted) in enumerate(walk.moments):
        action = actions_label(mdp, state, followed(mdp, policy, state))
        status = f"step {step}  score {hundredths(score)}  discounted {hundredths(discounted)}"
        if board is None:
            yield f"{status}  state {state_label(mdp, state)}: {action}"
            continue
        if GAP not in board.locate(state)[0]:  # an added end is off the board
            place = board.locate(state)[0]
        part = board.cut(max(height - 4, 1), max(width // TILE, 1), place)
        tiles = [_tile(mdp, part, state, row, column) for row, column, _ in part.spots()]
        tiles = [painted(t.center(TILE), STYLES.get(t[0], "") if colour else "") for t in tiles]
        rows = zip(*[iter(tiles)] * len(part.columns), strict=True)
        if mdp.actions(state):
            action = f"next {arrows[board.directions[policy[state]]]}"
        yield "\n".join([*("".join(row).rstrip() for row in rows), "", f"{status}  {action}"])


def key(mdp: MDP) -> str:
    """What the symbols on the board mean."""
    if (board := _board(mdp)) is None:
        return ""
    if board.cat:
        return "M mouse, C cat, X caught, * cheese"
    marked = [f"{letter} {word}" for letter, word in LANDMARKS.items() if letter in mdp.landmarks]
    return ", ".join(["@ agent", *(marked or ["# wall"])])


def _board(mdp: MDP) -> Board | None:
    board = layout_of(mdp)
    return board if board and board.directions else None


def _tile(mdp: MDP, board: Board, now: int, row: int, column: int) -> str:
    agent, cat = board.locate(now)
    cell, state = (row, column), board.state(row, column)
    if cat:
        animal = {agent: "M", cat: "X" if cat == agent else "C"}.get(cell, "")
        return f"{animal}*" if cell in board.cheese else animal or "."
    if cell == agent:
        return "@"
    if state == GAP or board.landmark(row, column):
        return board.landmark(row, column)[:1].upper() or "#" * TILE
    if mdp.is_terminal(state):
        reward = f"{mdp.reward(state):+.3g}"
        return reward if len(reward) <= TILE else reward[0]
    return "#" * TILE if mdp.is_wall(state) else "."
