"""`tabmdp solve` and `tabmdp evaluate`."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from .. import solving
from ..formats import load_policy
from ..formats.results import to_json
from ..result import Result
from ..views.terminal import draw
from . import options


def solve(parser: ArgumentParser) -> None:
    def run(arguments: Namespace) -> None:
        mdp = options.model_from(arguments)
        _report(solving.solve(mdp, **_settings(arguments)), arguments)

    _add_arguments(parser)
    parser.set_defaults(run=run)


def evaluate(parser: ArgumentParser) -> None:
    def run(arguments: Namespace) -> None:
        mdp = options.model_from(arguments)
        policy = load_policy(arguments.policy, mdp)
        _report(solving.evaluate(mdp, policy, **_settings(arguments)), arguments)

    _add_arguments(parser)
    parser.add_argument("--policy", metavar="FILE", required=True, help="an action for each state")
    parser.set_defaults(run=run)


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("--tolerance", type=float, help="the largest error allowed (1e-6)")
    parser.add_argument("--threads", type=int, help="the most cores to use (all)")
    options.add_backend(parser)
    options.add_json(parser)


def _settings(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("gamma", "tolerance", "backend", "threads")}


def _report(result: Result, arguments: Namespace) -> None:
    if arguments.json:
        print(to_json(result))
        return
    print(draw(result, unicode=sys.stdout.encoding.lower().startswith("utf")))
    print(
        f"\ngamma {result.gamma}, error at most {result.error_bound:.1e}, {result.backend} backend"
    )
