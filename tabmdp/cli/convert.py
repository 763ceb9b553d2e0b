"""`tabmdp convert`."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from ..files import check_writable
from ..formats import SUFFIXES, model_suffix, save
from ..pure import MDP
from ..pure.guards.checks import check_gamma
from . import options


def convert(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("output", metavar="OUTPUT", help=f"a file that ends in {SUFFIXES}")
    parser.set_defaults(run=_run)


def _run(arguments: Namespace) -> None:
    suffix = model_suffix(arguments.output)
    check_writable(arguments.output)
    mdp = options.model_from(arguments)
    if arguments.gamma is not None:
        mdp = replace(mdp, gamma=check_gamma(arguments.gamma))
    save(mdp, arguments.output)
    if lost := _left_out(mdp, suffix):
        print(f"tabmdp: {arguments.output} does not keep {', '.join(lost)}", file=sys.stderr)


def _left_out(mdp: MDP, suffix: str) -> list[str]:
    """What the model has that does not affect its utilities and has no place in the format."""
    parts = {
        "the names": (mdp.state_names or mdp.action_names) and suffix == ".mdp",
        "the board": mdp.shape and suffix in (".mdp", ".csv"),
        f"the usual gamma ({mdp.gamma})": mdp.gamma is not None and suffix in (".mdp", ".csv"),
    }
    return [part for part, lost in parts.items() if lost]
