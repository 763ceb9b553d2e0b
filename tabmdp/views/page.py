"""One self-contained HTML page that steps through the algorithms."""

import json
from dataclasses import replace
from functools import partial
from html import escape
from itertools import accumulate, takewhile
from pathlib import Path
from string import Template

from ..learning.curves import log_spaced
from ..pure import MDP
from ..pure.guards.checks import check_count, check_epsilon
from ..results.named import action_names
from ..results.result import Result
from ..solving import solve
from . import histories
from .boards import ARROWS, Board, Cell, board_of
from .recording import Json, Recorder, work
from .scales import SHADES, fill, hundredths, ink
from .scenes import label, scale_of, state_label
from .walks import walk

CUT_BOARD = 20  # cells on a side
MOVABLE_CAT, CHASE_BOARD = 5, 12  # the largest sides with every cat position, and with a chase
LIST_ROWS, LIST_WORK = 200, 100_000
CATS, CHASE_STEPS = {0.0: "clairvoyant", 0.5: "half-sighted", 1.0: "blind"}, 100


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
) -> str:
    """The solution, value iteration, policy iteration and ADP; for catmouse, the chase too."""
    solved, seed = solve(mdp, gamma, backend=backend), check_count("seed", seed)
    epsilon = histories.usual_epsilon(mdp) if epsilon is None else check_epsilon(mdp, epsilon)
    data = json.dumps(_data(solved, epsilon, seed, cat, around), separators=(",", ":"))
    return Template(_asset("page.html")).substitute(
        title=escape(label(title)),
        style=_asset("page.css"),
        script="\n".join(map(_asset, ["dom.js", "backup.js", "board.js", "chase.js", "page.js"])),
        data=data.replace("<", "\\u003c"),  # so that no name can end the script element
    )


def _data(solved: Result, epsilon: float, seed: int, cat: Cell | None, around: Cell | None) -> Json:
    mdp, scene = solved.mdp, solved.scene()
    board = board_of(mdp, cat, around)
    boards = _boards(board, around) if board else []
    shown = [spot.state for each in boards for spot in each.spots()] or _listed(mdp)
    recorder = Recorder(solved, shown, scale_of(scene, shown))
    trials = log_spaced(histories.MOST_TRIALS, min(recorder.per_decade, 20))
    runs = {
        "solution": recorder.solution(solved, list(map(scene.actions, shown))),
        "value": recorder.history(partial(histories.value_iteration, solved, epsilon)),
        "policy": recorder.history(partial(histories.policy_iteration, solved, epsilon, seed)),
        "adp": recorder.history(partial(histories.adp, solved, trials, seed)),
    }
    frames = [frame for run in runs.values() for frame in run["frames"]]
    used = {action for frame in frames for arrows in frame["arrows"] for action in arrows}
    used.update(*recorder.listed.values())
    names = board.directions if board else action_names(mdp)
    return {
        "gamma": f"{solved.gamma:.12g}",
        "rho": f"{mdp.rho:g}" if mdp.has_adversary else None,
        "size": f"{mdp.num_states:,} states, {mdp.num_actions:,} actions",
        "part": _part(mdp, boards, len(shown)),
        "names": [state_label(mdp, state) for state in recorder.places],
        "actions": {action: label(names[action]) for action in sorted(used)},
        "arrows": [ARROWS[direction] for direction in board.directions] if board else None,
        "states": [_state(mdp, state) for state in shown],
        "moves": recorder.world_moves,
        "board": _layout(board, boards) if board else None,
        "palette": [[fill(shade), ink(shade)] for shade in range(SHADES)],
        "runs": runs,
        "chase": _chase(solved, board, seed) if board and board.cat else None,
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


def _state(mdp: MDP, state: int) -> Json:
    kind = "wall" if mdp.is_wall(state) else "terminal" if mdp.is_terminal(state) else "open"
    return {
        "kind": kind,
        "start": state == mdp.start,
        "reward": f"{mdp.reward(state):.6g}",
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


def _chase(solved: Result, board: Board, seed: int) -> Json | None:
    """Each mouse against each cat, by rows."""
    if board.width > CHASE_BOARD:
        return None
    gamma, backend, games = solved.gamma, solved.backend, []
    worlds = list(map(solved.mdp.with_adversary, CATS))
    for mouse in (solve(world, gamma, backend=backend).policy for world in worlds):
        for world in worlds:
            moments, expected = walk(world, mouse, gamma, CHASE_STEPS, seed, backend)
            steps = [
                [*board.locate(state), f"{score:g}", hundredths(discounted)]
                for state, score, discounted in moments
            ]
            games.append({"expected": hundredths(expected), "steps": steps})
    cats = [f"{name} cat (ρ\xa0=\xa0{rho:g})" for rho, name in CATS.items()]
    return {"side": board.width, "cats": cats, "games": games}


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
