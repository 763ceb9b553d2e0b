"""`.grid` maps, whose text `worlds.grid` parses."""

from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from string import ascii_letters, digits

from ..files import read_text, write_text
from ..pure import MDP, ModelError
from ..pure.storage.rows import TYPE_CODES
from ..worlds.grids import ACTION_NAMES, DEFAULTS, OPEN, START, WALL, grid

NOT_A_GRID = "a .grid file holds only a grid world without an adversary; use .npz or .csv"


def read(path: Path) -> MDP:
    return grid(read_text(path))


def write(mdp: MDP, path: Path) -> None:
    write_text(path, [format_grid(mdp)])


def format_grid(mdp: MDP) -> str:
    """The map and its settings, after checking that they make this very model again."""
    if len(shape := mdp.shape or ()) != 2 or mdp.num_actions != 4 or mdp.has_adversary:
        raise ModelError(NOT_A_GRID)
    if mdp.added_end:  # a board from Gymnasium
        raise ModelError(NOT_A_GRID)
    rows = shape[1]
    settings = {"noise": _noise(mdp, rows), "step_reward": DEFAULTS["step_reward"]}
    symbols, unused = {DEFAULTS[symbol]: symbol for symbol in "+-"}, _symbols()
    cells = []
    for state, reward in enumerate(mdp.rows.rewards):
        if mdp.is_terminal(state):
            if reward not in symbols:
                symbols[reward] = next(unused)
                settings[symbols[reward]] = reward
            cells.append(symbols[reward])
        else:
            settings["step_reward"] = reward
            cells.append(START if state == mdp.start else WALL if mdp.is_wall(state) else OPEN)
    if mdp.gamma is not None:
        settings["gamma"] = mdp.gamma

    text = "".join(f"{key} = {value!r}\n" for key, value in settings.items()) + "\n"
    text += "".join(" ".join(cells[row::rows]) + "\n" for row in range(rows))
    again = grid(text)
    same = (getattr(again.rows, name) == getattr(mdp.rows, name) for name in TYPE_CODES)
    if again.start != mdp.start or not all(same):
        raise ModelError(NOT_A_GRID)
    return text


def _noise(mdp: MDP, rows: int) -> float:
    """Twice the chance of the first slip that is not blocked; 0 if a move never slips."""
    moved = False
    for state in mdp.states:
        for action in mdp.actions(state):
            for chance, successor in mdp.transitions(state, action):
                sideways = successor // rows != state // rows
                if successor != state and sideways == (ACTION_NAMES[action] in ("up", "down")):
                    return 2 * chance
                moved |= successor != state
        if moved:
            return 0.0
    return DEFAULTS["noise"]  # nothing can move, so any will do


def _symbols() -> Iterator[str]:
    plain = (ascii_letters.swapcase() + digits).replace(START, "")
    return chain(plain, (symbol for symbol in map(chr, count(0xC0)) if symbol.isalpha()))
