"""`tabmdp catmouse`: Question 9 of the Waterloo assignment."""

import json
from argparse import ArgumentParser, Namespace
from statistics import fmean

from ..solving import discount, evaluate, solve
from ..worlds import cat_and_mouse
from . import options

RHOS = (0.0, 0.5, 1.0)
TOLERANCE = 1e-8  # enough for the six decimals shown


def catmouse(parser: ArgumentParser) -> None:
    parser.add_argument("--side", type=int, default=4, help="of the board (4)")
    parser.add_argument("--gamma", type=float, help="the discount (0.95)")
    options.add_backend(parser)
    options.add_json(parser)
    parser.set_defaults(run=_run)


def _run(arguments: Namespace) -> None:
    world = cat_and_mouse(arguments.side)
    gamma, backend = discount(world, arguments.gamma), arguments.backend
    cats = [world.with_adversary(rho) for rho in RHOS]
    mice = [solve(cat, gamma, TOLERANCE, backend).policy for cat in cats]
    table = [
        [fmean(evaluate(cat, mouse, gamma, TOLERANCE, backend).utilities) for cat in cats]
        for mouse in mice
    ]
    if arguments.json:
        print(json.dumps({"gamma": gamma, "rhos": RHOS, "mean_utilities": table}))
        return
    print(f"Mean utility over the {world.num_states:,} states, at gamma {gamma}\n")
    print("mouse planned for" + "".join(f"cat rho = {rho:g}".rjust(16) for rho in RHOS))
    for rho, means in zip(RHOS, table, strict=True):
        print(f"rho = {rho:g}".ljust(17) + "".join(f"{mean:16.6f}" for mean in means))
