"""Grid worlds from text maps. States run down each column: `state = column * rows + row`."""

import re
from array import array
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..pure import MDP, ModelError
from ..pure.guards.checks import check_finite
from ..pure.storage.numerals import parse_number
from ..pure.storage.sources import Lattice
from .boards import build_mdp, check_board

ACTION_NAMES = ("up", "down", "left", "right")
UP, DOWN, LEFT, RIGHT = (0, -1), (0, 1), (-1, 0), (1, 0)  # (column, row)
SLIPS = {UP: (LEFT, RIGHT), DOWN: (LEFT, RIGHT), LEFT: (UP, DOWN), RIGHT: (UP, DOWN)}
DEFAULTS = {"noise": 0.2, "step_reward": -0.04, "+": 1.0, "-": -1.0}
WORDS = {"noise": "noise", "stepreward": "step_reward", "gamma": "gamma", "discount": "gamma"}
OPEN, WALL, START = ".#S"
NUMBER = re.compile(r"[-+−]?(\d+([.,/]\d+)?|\.\d+)([eE][-+]?\d+)?")
STAND_INS = range(0xF0000, 0x110000)  # characters for private use, one for each number on a map


def grid(
    text: str,
    noise: float | None = None,
    step_reward: float | None = None,
    terminal_rewards: Mapping[str, float] | None = None,
) -> MDP:
    """A grid world from a map: `.` open, `#` wall, `S` start, `+` and `-` terminals worth ±1.

    A number between spaces, such as `+1` or `-100`, is a terminal with that reward.
    A move slips to each side with probability `noise / 2` (0.2 in all), and a blocked move stays.
    Every cell but the terminals pays `step_reward` (-0.04). `terminal_rewards` revalues `+` and
    `-` or adds other symbols. The text may set these too, in lines such as `noise = 0.1`,
    `G = 10` and `gamma = 0.9`; the arguments win.
    """
    if not isinstance(text, str):
        raise ModelError(f"a map is text, not {type(text).__name__}; for a file, use tabmdp.load")
    if not isinstance(terminal_rewards, Mapping | None):
        raise ModelError('terminal_rewards must be a dict such as {"G": 10}')
    lines, written = _read(text)
    given = {"noise": noise, "step_reward": step_reward}
    settings = DEFAULTS | written | {k: _checked(k, v) for k, v in given.items() if v is not None}
    for symbol, reward in (terminal_rewards or {}).items():
        settings[_symbol(symbol)] = _checked(symbol, reward)
    noise, paid = settings["noise"], {k: v for k, v in settings.items() if len(k) == 1}

    lines, numbers = _without_spaces(lines, "".join(paid))
    columns, cells = _cells(lines, "".join(paid), "".join(numbers))
    paid |= numbers
    moves = [
        [(1 - noise, step), (noise / 2, one_side), (noise / 2, other_side)]
        for step, (one_side, other_side) in SLIPS.items()
    ]
    walls = cells.encode("ascii", "replace").translate(bytes(c == ord(WALL) for c in range(256)))
    rewards = array("d", [settings["step_reward"]]) * len(cells)
    terminal = [found.start() for found in re.finditer(f"[{re.escape(''.join(paid))}]", cells)]
    for state in terminal:
        rewards[state] = paid[cells[state]]
    return build_mdp(
        Lattice((columns, len(lines)), moves, walls),
        num_actions=len(moves),
        rewards=rewards,
        terminal=terminal,
        start=_start(cells),
        action_names=ACTION_NAMES,
        gamma=settings.get("gamma"),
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


def _read(text: str) -> tuple[dict[int, str], dict[str, float]]:
    """The map's rows, by line number, and the settings."""
    lines, settings = {}, dict[str, float]()
    for number, written in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        name, equals, value = written.replace(":", "=").partition("=")
        name = "".join(name.split())
        if equals:
            try:
                key = WORDS.get(re.sub("[-_]", "", name.lower())) or _symbol(name)
                if key in settings:
                    raise ModelError(f"{key} is set twice")
                settings[key] = _checked(key, parse_number(value))
            except ModelError as fault:
                raise ModelError(f"line {number}: {fault}") from None
        elif name:
            lines[number] = written
    return lines, settings


def _without_spaces(lines: dict[int, str], symbols: str) -> tuple[dict[int, str], dict[str, float]]:
    """One character for each cell, and the rewards of those that stand in for numbers.

    A digit that has been given a reward remains a symbol.
    """
    stand_ins, rewards, known = dict[str, str](), dict[str, float](), {OPEN, *symbols}

    def cell(word: str) -> str:
        if not NUMBER.fullmatch(word) or known.issuperset(word):
            return word
        if word not in stand_ins:
            if len(stand_ins) == len(STAND_INS):
                raise ModelError(f"a map has at most {len(STAND_INS):,} different numbers")
            stand_ins[word] = chr(STAND_INS[len(stand_ins)])
            rewards[stand_ins[word]] = check_finite(f"the reward {word}", parse_number(word))
        return stand_ins[word]

    rows = {}
    for number, line in lines.items():
        words = line.split()
        try:
            rows[number] = "".join(map(cell, words) if re.search(r"\d", line) else words)
        except ModelError as fault:
            raise ModelError(f"line {number}: {fault}") from None
    return rows, rewards


def _symbol(name: object) -> str:
    if not isinstance(name, str) or len(name) != 1 or name in (OPEN, WALL, START):
        raise ModelError(
            f"{name!r:.40} cannot be set; the settings are noise, step_reward, gamma, and the "
            "reward of a terminal, whose symbol is one character other than . # S"
        )
    return name


def _checked(key: str, value: object) -> float:
    number = check_finite(key if len(key) > 1 else f"the reward of {key}", value)
    if key in ("noise", "gamma") and not 0 <= number <= 1:
        raise ModelError(f"{key} must be a number from 0 to 1, not {value!r}")
    return number


def _cells(lines: dict[int, str], terminals: str, numbers: str) -> tuple[int, str]:
    """The number of columns, and the cells in the order of their states."""
    if not lines:
        raise ModelError("the map is empty")
    symbols, columns = OPEN + WALL + START + terminals, len(next(iter(lines.values())))
    unknown = re.compile(f"[^{re.escape(symbols)}{numbers}]")
    for number, line in lines.items():
        if found := unknown.search(line):
            raise ModelError(
                f"line {number}: {found[0]!r} is not one of {' '.join(symbols)}; for a terminal, "
                f"add its reward in a line such as `{found[0]} = 10`, or write the number in the "
                "cell, with spaces around it"
            )
        if len(line) != columns:
            raise ModelError(f"line {number} has {len(line)} cells, but the first row {columns}")
    check_board(columns * len(lines))
    by_rows = "".join(lines.values())
    return columns, "".join(by_rows[column::columns] for column in range(columns))


def _start(cells: str) -> int:
    """The cell marked S, or else the first open one."""
    if cells.count(START) > 1:
        raise ModelError(f"the map has {cells.count(START)} starts; mark one cell with {START}")
    return cells.index(START) if START in cells else max(cells.find(OPEN), 0)
