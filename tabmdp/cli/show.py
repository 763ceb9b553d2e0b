"""`tabmdp show`."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from .. import views
from ..files import blaming, check_writable, write_text
from ..formats import load_policy
from ..pure import MDP, ModelError
from ..solving import evaluate, solve
from . import options
from .pictures import print_picture


def show(parser: ArgumentParser) -> None:
    options.add_model(parser)
    add = parser.add_argument
    add_cell = partial(add, type=options.pair, metavar="ROW,COLUMN")
    add("--out", "-o", metavar="FILE", help="write a page (.html) or a picture (.svg)")
    add("--plot", metavar="FILE", help="write convergence curves (.png, .svg or .pdf)")
    add_cell("--cat", help="where catmouse's cat stands, counting from 0 (its start)")
    add_cell("--around", help="the part of a large board to show (the start's)")
    subject = parser.add_mutually_exclusive_group().add_argument
    subject("--policy", metavar="FILE", help="draw this policy and its utilities")
    subject("--rewards", action="store_true", help="draw the model itself, unsolved")
    add("--epsilon", type=float, help="where the textbook algorithms stop (1e-4)")
    add("--seed", type=int, default=0, help="of the first policy, the trials and the chase (0)")
    options.add_backend(parser)
    parser.set_defaults(run=_run)


def _run(arguments: Namespace) -> None:
    suffix = _check_outputs(arguments)
    mdp = options.model_from(arguments)
    part, title = {"cat": arguments.cat, "around": arguments.around}, Path(arguments.model).name
    recording = {name: vars(arguments)[name] for name in ("gamma", "epsilon", "seed", "backend")}
    if arguments.plot is not None:
        views.plot_convergence(mdp, arguments.plot, title=title, **recording)
        print(f"wrote {arguments.plot}", file=sys.stderr)
    if suffix == ".svg":
        _write(arguments.out, views.to_svg(_subject(mdp, arguments), title=title, **part))
    elif suffix:
        _write(arguments.out, views.to_html(mdp, title=title, **part, **recording))
    elif arguments.plot is None:
        print_picture(_subject(mdp, arguments), **part)


def _check_outputs(arguments: Namespace) -> str:
    """Before the work, rather than after it. Returns the suffix of --out, if there is one."""
    suffix = Path(arguments.out or "").suffix.lower()
    if arguments.out is not None and suffix not in (".html", ".htm", ".svg"):
        raise ModelError(f"{arguments.out}: the suffix must be .html or .svg")
    steps = arguments.plot is not None or suffix.startswith(".htm")
    if steps and (arguments.policy is not None or arguments.rewards):
        raise ModelError("--policy and --rewards are for still pictures: the terminal, or .svg")
    inputs = {"the model": arguments.model, "the policy": arguments.policy}
    options.check_apart(arguments.out, inputs | {"the plot": arguments.plot})
    options.check_apart(arguments.plot, inputs)
    for path in arguments.out, arguments.plot:
        if path is not None:
            check_writable(path)
    return suffix


def _subject(mdp: MDP, arguments: Namespace) -> object:
    if arguments.rewards:
        return mdp
    if arguments.policy is None:
        return solve(mdp, arguments.gamma, backend=arguments.backend)
    policy = load_policy(arguments.policy, mdp)
    return evaluate(mdp, policy, arguments.gamma, backend=arguments.backend)


def _write(path: str, text: str) -> None:
    with blaming(path):
        write_text(Path(path), [text])
    print(f"wrote {path}", file=sys.stderr)
