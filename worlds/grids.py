"""Grid worlds from text maps. States run down each column: `state = column * rows + row`."""

import re
from array import array
from dataclasses import replace
from numbers import Real
from pathlib import Path

from ..pure import MDP, ModelError
from ..pure.checks import check_finite
from ..pure.storage.sources import Lattice
from .backends import build_mdp

ACTION_NAMES = ("up", "down", "left", "right")
UP, DOWN, LEFT, RIGHT = (0, -1), (0, 1), (-1, 0), (1, 0)  # (column, row)
SLIPS = {UP: (LEFT, RIGHT), DOWN: (LEFT, RIGHT), LEFT: (UP, DOWN), RIGHT: (UP, DOWN)}
TERMINAL_REWARDS = {"+": 1.0, "-": -1.0}


def grid(text: str, noise: float = 0.2, step_reward: float = -0.04) -> MDP:
    """A grid world from a map: `.` open, `#` wall, `S` start, `+` and `-` terminals worth ±1.

    A move slips to each side with probability `noise / 2`, and a blocked move stays.
    Every cell but the terminals pays `step_reward`.
    """
    if not isinstance(noise, Real) or not 0 <= noise <= 1:
        raise ModelError(f"noise must be a number from 0 to 1, not {noise!r}")
    lines = _read_map(text)
    cells = "".join(map("".join, zip(*lines, strict=True)))
    moves = [
        [(1 - noise, step), (noise / 2, one_side), (noise / 2, other_side)]
        for step, (one_side, other_side) in SLIPS.items()
    ]
    walls = cells.encode().translate(bytes(code == ord("#") for code in range(256)))
    rewards = array("d", [check_finite("step_reward", step_reward)]) * len(cells)
    terminal = [found.start() for found in re.finditer("[+-]", cells)]
    for state in terminal:
        rewards[state] = TERMINAL_REWARDS[cells[state]]
    return build_mdp(
        Lattice((len(lines[0]), len(lines)), moves, walls),
        num_actions=len(moves),
        rewards=rewards,
        terminal=terminal,
        start=_start(cells),
        action_names=ACTION_NAMES,
    )


def four_by_three() -> MDP:
    """The world of AIMA Figure 17.1."""
    return _built_in("4x3", gamma=1.0)


def sixteen_by_four() -> MDP:
    """The Grinnell lab's larger world. Its top right cell, state 60, is sealed."""
    return _built_in("16x4", gamma=0.99)


def _built_in(name: str, gamma: float) -> MDP:
    text = Path(__file__).with_name(f"{name}.grid").read_text("utf-8")
    return replace(grid(text), gamma=gamma)


def _read_map(text: str) -> list[str]:
    """The map's rows, without spaces."""
    lines: list[str] = []
    for number, written in enumerate(text.splitlines(), 1):
        if line := "".join(written.split()):
            if unknown := re.search("[^.#S+-]", line):
                raise ModelError(f"line {number}: {unknown[0]!r} is not one of . # S + -")
            if lines and len(line) != len(lines[0]):
                raise ModelError(f"line {number} has {len(line)} cells, not {len(lines[0])}")
            lines.append(line)
    if not lines:
        raise ModelError("the map is empty")
    return lines


def _start(cells: str) -> int:
    """The cell marked S, or else the first open one."""
    if cells.count("S") > 1:
        raise ModelError(f"the map has {cells.count('S')} starts; mark one cell with S")
    return cells.index("S") if "S" in cells else max(cells.find("."), 0)
