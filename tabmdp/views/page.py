"""One self-contained HTML page that steps through the algorithms."""

import json
from dataclasses import replace
from functools import partial
from html import escape
from itertools import accumulate, takewhile
from pathlib import Path
from string import Template
from typing import Any

from ..learning.curves import log_spaced
from ..pure import MDP
from ..pure.guards.checks import check_count, check_epsilon
from ..results.named import action_names
from ..results.result import Result
from ..solving import solve
from . import histories
from .backups import Json, exact, work
from .boards import ARROWS, Board, Cell, board_of
from .chase import chase
from .listings import listings
from .recording import Recorder
from .scales import SHADES, fill, ink
from .scenes import label, state_label
from .sliders import sliders

CUT_BOARD = 20  # cells on a side
MOVABLE_CAT = 5  # the largest side with every position of the cat
LIST_ROWS, LIST_WORK = 200, 100_000
SCRIPTS = "dom address counts backup board listing sliders chase player tabs page"


class Page(str):
    """The page's text. As the last value of a cell, a notebook shows the page itself."""

    def _repr_html_(self) -> str:
        """In a frame, which keeps its styles and keys apart from the notebook's."""
        return (
            f'<iframe srcdoc="{escape(self)}" sandbox="allow-scripts" title="tabmdp" '
            'style="width: 100%; height: 760px; border: 0"></iframe>'
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Or else the notebook would save the page twice."""
        printer.text(f"<a page of {len(self):,} characters>")


def to_html(
    mdp: MDP,
    gamma: float | None = None,
    *,
    epsilon: float | None = None,
    seed: int = 0,
    cat: Cell | None = None,
    around: Cell | None = None,
    title: str = "tabmdp",
    backend: str = "auto",
) -> Page:
    """The solution, value iteration, policy iteration and ADP; for catmouse, the chase too."""
    solved, seed = solve(mdp, gamma, backend=backend), check_count("seed", seed)
    epsilon = histories.usual_epsilon(mdp) if epsilon is None else check_epsilon(mdp, epsilon)
    data = json.dumps(_data(solved, epsilon, seed, cat, around), separators=(",", ":"))
    text = Template(_asset("page.html")).substitute(
        title=escape(label(title)),
        style=_asset("page.css"),
        script="\n".join(_asset(f"{name}.js") for name in SCRIPTS.split()),
        data=data.replace("<", "\\u003c"),  # so that no name can end the script element
    )
    return Page(text)


def _data(solved: Result, epsilon: float, seed: int, cat: Cell | None, around: Cell | None) -> Json:
    mdp, board = solved.mdp, board_of(solved.mdp, cat, around)
    boards = _boards(board, around) if board else []
    shown = [spot.state for each in boards for spot in each.spots()] or _listed(mdp)
    recorder = Recorder(solved, shown)
    trials = log_spaced(histories.MOST_TRIALS, min(recorder.per_decade, 20))
    settings = sliders(solved, recorder)
    runs = {
        "value": recorder.history(partial(histories.value_iteration, solved, epsilon)),
        "policy": recorder.history(partial(histories.policy_iteration, solved, epsilon, seed)),
        "adp": recorder.history(partial(histories.adp, solved, trials, seed)),
    }
    names = board.directions if board else action_names(mdp)
    return {
        "gamma": f"{solved.gamma:.12g}",
        "rho": f"{mdp.rho:.12g}" if mdp.has_adversary else None,
        "size": f"{mdp.num_states:,} states, {mdp.num_actions:,} actions",
        "part": _part(mdp, boards, len(shown)),
        "names": [state_label(mdp, state) for state in recorder.backups.places],
        "actions": {action: label(names[action]) for action in sorted(recorder.actions)},
        "arrows": [ARROWS[direction] for direction in board.directions] if board else None,
        "states": [_state(mdp, state, recorder.backups.digits) for state in shown],
        "moves": recorder.backups.moves,
        "board": _layout(board, boards) if board else None,
        "palette": [[fill(shade), ink(shade)] for shade in range(SHADES)],
        "sliders": settings,
        "runs": runs,
        "listings": listings(),
        "chase": chase(solved, board, seed) if board and board.cat else None,
    }


def _boards(board: Board, around: Cell | None) -> list[Board]:
    """One, or one for each place of the cat."""
    board = board.fitted(around, CUT_BOARD)
    if board.cat and board.width <= MOVABLE_CAT:
        return [replace(board, cat=(row, column)) for row, column, _ in board.spots()]
    return [board]


def _listed(mdp: MDP) -> list[int]:
    """The first states, as many as can be backed up in every frame."""
    totals = accumulate(work(mdp, state) for state in mdp.states[:LIST_ROWS])
    return list(range(max(len(list(takewhile(LIST_WORK.__ge__, totals))), 1)))


def _part(mdp: MDP, boards: list[Board], shown: int) -> str:
    if shown == mdp.num_states:
        return ""
    return "; ".join(boards[0].notes()) if boards else f"the first {shown:,} states"


def _state(mdp: MDP, state: int, digits: int) -> Json:
    kind = "wall" if mdp.is_wall(state) else "terminal" if mdp.is_terminal(state) else "open"
    return {
        "number": state,
        "kind": kind,
        "start": state == mdp.start,
        "reward": exact(mdp.reward(state), digits),
        "actions": len(mdp.actions(state)),
    }


def _layout(board: Board, boards: list[Board]) -> Json:
    return {
        "rows": list(boards[0].rows),
        "columns": list(boards[0].columns),
        "cats": [each.cat for each in boards],
        "first": [each.cat for each in boards].index(board.cat),
        "cheese": board.cheese,
    }


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
