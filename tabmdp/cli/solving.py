"""`tabmdp solve` and `tabmdp evaluate`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from .. import solving
from ..formats import load_policy
from ..formats.results import to_json
from ..result import Result
from ..views.terminal import draw
from . import options
from .progress import progress_line


def solve(parser: ArgumentParser) -> None:
    def run(arguments: Namespace) -> None:
        mdp = options.model_from(arguments)
        _report(_watched(solving.solve, arguments, mdp), arguments)

    _add_arguments(parser)
    parser.set_defaults(run=run)


def evaluate(parser: ArgumentParser) -> None:
    def run(arguments: Namespace) -> None:
        mdp = options.model_from(arguments)
        policy = load_policy(arguments.policy, mdp)
        _report(_watched(solving.evaluate, arguments, mdp, policy), arguments)

    _add_arguments(parser)
    parser.add_argument("--policy", metavar="FILE", required=True, help="an action for each state")
    parser.set_defaults(run=run)


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("--tolerance", type=float, help="the largest error allowed (1e-6)")
    parser.add_argument("--threads", type=int, help="the most cores to use (all)")
    options.add_backend(parser)
    options.add_json(parser)


def _watched(function: Callable[..., Result], arguments: Namespace, *inputs: object) -> Result:
    settings = {key: vars(arguments)[key] for key in ("gamma", "tolerance", "backend", "threads")}
    with progress_line() as show:

        def progress(rounds: int, bound: float) -> None:
            show(f"round {rounds:,}, error at most {bound:.1e}")

        return function(*inputs, **settings, progress=progress)


def _report(result: Result, arguments: Namespace) -> None:
    if arguments.json:
        print(to_json(result))
        return
    print(draw(result, unicode=sys.stdout.encoding.lower().startswith("utf")))
    print(
        f"\ngamma {result.gamma}, error at most {result.error_bound:.1e}, {result.backend} backend"
    )
