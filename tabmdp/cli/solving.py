"""`tabmdp solve` and `tabmdp evaluate`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

from .. import solving
from ..extras import require
from ..files import check_writable, reading
from ..formats import result_suffix, save_result
from ..formats.policies import parse_any_policy
from ..formats.results import AnyResult, to_csv, to_json
from ..pure import ModelError
from ..solving.average import AverageResult, solve_average
from ..solving.checkpoints import CHECKPOINT_SECONDS
from ..solving.horizon import HorizonResult, solve_horizon
from . import options
from .pictures import print_picture
from .progress import progress_line

SETTINGS = ("gamma", "tolerance", "backend", "threads")


def solve(parser: ArgumentParser) -> None:
    def run(arguments: Namespace) -> None:
        if arguments.mpi:
            _solve_on_ranks(arguments)
            return
        _check_output(arguments)
        mdp = options.model_from(arguments)
        if arguments.horizon is not None:
            settings = _settings(arguments, "--horizon", "gamma", "backend")
            _report(solve_horizon(mdp, arguments.horizon, **settings), arguments)
        elif arguments.average:
            settings = _settings(arguments, "--average", "tolerance", "backend")
            _report(_watched(solve_average, mdp, **settings), arguments)
        else:
            _report(
                _watched(solving.solve, mdp, **_settings(arguments), **_resuming(arguments)),
                arguments,
            )

    _add_arguments(parser)
    criterion = parser.add_mutually_exclusive_group()
    criterion.add_argument("--horizon", type=int, metavar="N", help="plan for N steps only")
    criterion.add_argument("--average", action="store_true", help="maximise the reward per step")
    criterion.add_argument(
        "--mpi", action="store_true", help="share the work among mpiexec's ranks"
    )
    parser.add_argument(
        "--checkpoint", metavar="FILE", help="save progress there, and resume from it"
    )
    parser.add_argument(
        "--checkpoint-seconds",
        type=float,
        default=CHECKPOINT_SECONDS,
        metavar="S",
        help="how often (60)",
    )
    parser.set_defaults(run=run)


def evaluate(parser: ArgumentParser) -> None:
    def run(arguments: Namespace) -> None:
        _check_output(arguments)
        mdp = options.model_from(arguments)
        with reading(arguments.policy) as text:
            policy = parse_any_policy(text, mdp)
        _report(_watched(solving.evaluate, mdp, policy, **_settings(arguments)), arguments)

    _add_arguments(parser)
    parser.add_argument(
        "--policy",
        metavar="FILE",
        required=True,
        help="a result in JSON or CSV, or an action for each state; - is standard input",
    )
    parser.set_defaults(run=run)


def _solve_on_ranks(arguments: Namespace) -> None:
    """Only the first rank speaks."""
    from .. import cluster

    comm = require("mpi4py.MPI", "--mpi").COMM_WORLD
    try:
        if arguments.shape is not None:
            raise ModelError("--mpi takes no --shape")
        cluster.agree(comm, lambda: _check_output(arguments) if comm.rank == 0 else None)
        world = {"side": options.side_from(arguments), "rho": arguments.rho}
        settings = _settings(arguments) | _resuming(arguments) | world
        result = _watched(cluster.solve, arguments.model, comm, **settings)
    except (ModelError, ImportError):  # all the ranks have it
        if comm.rank > 0:
            sys.exit(2)
        raise
    if comm.rank == 0:
        _report(result, arguments)


def _resuming(arguments: Namespace) -> dict[str, Any]:
    return {"checkpoint": arguments.checkpoint, "checkpoint_seconds": arguments.checkpoint_seconds}


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("--tolerance", type=float, help="the largest error allowed (1e-6)")
    parser.add_argument("--threads", type=int, help="the most cores to use (all)")
    options.add_backend(parser)
    output = parser.add_mutually_exclusive_group()
    options.add_json(output)
    output.add_argument("--csv", action="store_true", help="print a row for each state")
    output.add_argument("--output", "-o", metavar="FILE", help="write .json, .csv or .policy")


def _check_output(arguments: Namespace) -> None:
    """Before the work, rather than after it."""
    if arguments.output is not None:
        given = vars(arguments)
        result_suffix(arguments.output, staged=given.get("horizon") is not None)
        others = {"the model": arguments.model, "the checkpoint": given.get("checkpoint")}
        options.check_apart(arguments.output, others)
        check_writable(arguments.output)


def _settings(arguments: Namespace, criterion: str = "", *taken: str) -> dict[str, Any]:
    for key in ("gamma", "tolerance", "checkpoint"):
        if taken and key not in taken and vars(arguments).get(key) is not None:
            raise ModelError(f"{criterion} takes no --{key}")
    return {key: vars(arguments)[key] for key in taken or SETTINGS}


def _watched(function: Callable[..., AnyResult], *inputs: object, **settings: object) -> AnyResult:
    with progress_line() as show:

        def progress(rounds: int, bound: float) -> None:
            show(f"round {rounds:,}, error at most {bound:.1e}")

        return function(*inputs, **settings, progress=progress)


def _report(result: AnyResult, arguments: Namespace) -> None:
    if arguments.json:
        print(to_json(result))
    elif arguments.csv:
        sys.stdout.buffer.writelines(
            rows.encode(errors="backslashreplace") for rows in to_csv(result)
        )
    elif arguments.output is not None:
        save_result(result, arguments.output)
        print(_summary(result), file=sys.stderr)
    else:
        print_picture(result)
        print(f"\n{_summary(result)}")


def _summary(result: AnyResult) -> str:
    if isinstance(result, HorizonResult):
        facts = f"gamma {result.gamma}, {result.horizon:,} steps to go"
    elif isinstance(result, AverageResult):
        facts = f"gain {result.gain:.9g} per step, error at most {result.error_bound:.1e}"
        facts += ", utilities relative to the start"
    else:
        facts = f"gamma {result.gamma}, error at most {result.error_bound:.1e}"
    return f"{facts}, {result.backend} backend"
