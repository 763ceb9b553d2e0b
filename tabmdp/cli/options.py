"""Arguments that several commands share."""

from argparse import ArgumentParser, Namespace, _ActionsContainer

from ..formats import load
from ..pure import MDP, ModelError
from ..worlds import cat_and_mouse
from ..worlds.backends import BACKENDS


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="4x3, 16x4, catmouse, or a .mdp, .grid, .csv or .npz file"
    )
    parser.add_argument("--gamma", type=float, help="the discount; a built-in world has its own")
    parser.add_argument(
        "--rho", type=float, help="add an adversary, who leaves this share of moves to chance"
    )
    parser.add_argument("--side", type=int, help="of catmouse's board (4)")


def side_from(arguments: Namespace) -> int | None:
    if arguments.side is not None and arguments.model != "catmouse":
        raise ModelError("--side is for catmouse alone")
    return None if arguments.side is None else int(arguments.side)


def model_from(arguments: Namespace) -> MDP:
    side = side_from(arguments)
    mdp = load(arguments.model) if side is None else cat_and_mouse(side)
    return mdp if arguments.rho is None else mdp.with_adversary(arguments.rho)


def add_backend(parser: ArgumentParser) -> None:
    parser.add_argument("--backend", choices=BACKENDS, default="auto", help="Python or C")


def add_json(parser: _ActionsContainer) -> None:
    parser.add_argument("--json", action="store_true", help="print strict JSON")
