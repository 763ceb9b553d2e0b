"""`tabmdp check`: on folders of C, or on a model and files of answers."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ..checking import reports
from ..checking.answers import Judge, parse_figures
from ..checking.folders import check_folders
from ..checking.printed import Figure
from ..files import as_path, blaming, check_writable, read_text, reading, write_text
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_positive
from . import options
from .progress import progress_line

ANSWER_OPTIONS = ("gamma", "rho", "tolerance", "one_based")


def check(parser: ArgumentParser) -> None:
    parser.usage = (
        "tabmdp check DIR [DIR ...] [--save-worlds FOLDER] [--json]\n"
        "       tabmdp check MODEL [--gamma G] [--policy FILE] [--utilities FILE] [options]"
    )
    parser.epilog = "The C runs with your rights. Its limits stop accidents, but are no sandbox."
    parser.add_argument("targets", nargs="+", metavar="DIR|MODEL", help="lab folders, or a model")
    options.add_json(parser)
    code = parser.add_argument_group("for folders")
    code.add_argument("--save-worlds", metavar="FOLDER", help="write each failure's world there")
    answers = parser.add_argument_group("for a model")
    answers.add_argument("--policy", metavar="FILE", help="an action for each state; - reads stdin")
    answers.add_argument("--utilities", metavar="FILE", help="a utility for each state, or X")
    answers.add_argument("--gamma", type=float, help="the discount; a built-in world has its own")
    answers.add_argument("--rho", type=float, help="the share of moves that an adversary leaves")
    answers.add_argument("--tolerance", "--epsilon", type=float, help="the error to allow")
    answers.add_argument("--one-based", action="store_true", default=None, help="count from 1")
    parser.set_defaults(run=run)


def run(given: Namespace) -> int:
    if given.policy is None and given.utilities is None:
        return _check_code(given)
    return _check_answers(given)


def _check_code(given: Namespace) -> int:
    names = _folders(given)
    if given.save_worlds is not None:
        _check_folder(as_path(given.save_worlds))
    results = []
    with progress_line() as show, closing(check_folders([Path(n) for n in names])) as checks:
        for verdicts in checks:
            results.append(verdicts)
            show(f"{len(results)} of {len(names)} folders")

    if given.json:
        print(json.dumps(list(map(reports.as_json, names, results)), allow_nan=False))
    else:
        print(reports.as_table(names, results) if names[1:] else reports.in_full(results[0]))
    everything = [verdict for verdicts in results for verdict in verdicts.values()]
    failures = [verdict.failure for verdict in everything if verdict.failure]
    worlds = dict.fromkeys(failure.world for failure in failures if failure.world)
    for world in worlds if given.save_worlds else ():
        _save(Path(given.save_worlds, f"{world.name}.mdp"), world.text)
    if worlds and not given.save_worlds and not given.json:
        advice = "Check one folder alone for the details." if names[1:] else ""
        print("\n" + (advice or "To debug on a world, save it with --save-worlds FOLDER."))
    if not any(verdict.file for verdict in everything):
        raise ModelError("nothing was checked; for a class, name each folder, as in class/*")
    return 1 if failures else 0


def _folders(given: Namespace) -> list[str]:
    """Among folders, the plain files that `class/*` also names are passed over."""
    if any(vars(given)[option] is not None for option in ANSWER_OPTIONS):
        raise ModelError("to judge answers for a model, give --policy FILE or --utilities FILE")
    folders = [name for name in given.targets if name and Path(name).is_dir()]
    for name in given.targets:
        if name not in folders and not (folders and Path(name).is_file()):
            raise ModelError(
                f"{name} is not a folder; give the folder that holds the C files, or a model "
                "with --policy FILE or --utilities FILE"
            )
        if name not in folders:
            print(f"tabmdp: passing over {name}, which is not a folder", file=sys.stderr)
    return folders


def _check_folder(folder: Path) -> None:
    """That worlds can be saved there. It is made only once there is one."""
    place = folder.absolute() / "world.mdp"
    check_writable(next(each for each in (place, *place.parents) if each.parent.exists()))


def _save(path: Path, text: str) -> None:
    with blaming(path):
        if path.exists() and read_text(path) != text:
            print(f"tabmdp: {path} exists already, and is left as it is", file=sys.stderr)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, [text])
    print(f"tabmdp: saved {path}", file=sys.stderr)


def _check_answers(given: Namespace) -> int:
    if len(given.targets) > 1 or given.save_worlds or Path(given.targets[0]).is_dir():
        raise ModelError("--policy and --utilities go with one model, not with folders")
    if given.tolerance is not None:
        check_positive("the tolerance", given.tolerance)
    mdp = options.model_from(Namespace(model=given.targets[0], rho=given.rho, side=None))
    files = {"policy": given.policy, "utilities": given.utilities}
    figures = {what: _read(path, mdp) for what, path in files.items() if path is not None}

    judge = Judge(mdp, given.gamma, given.tolerance, base=1 if given.one_based else 0)
    tests = {"policy": judge.policy, "utilities": judge.utilities}
    judgements = {what: tests[what](written) for what, written in figures.items()}
    if given.json:
        print(json.dumps({what: found.as_json() for what, found in judgements.items()}))
    else:
        print(*judgements.values(), sep="\n")
    return int(any(found.wrong_states for found in judgements.values()))


def _read(path: str, mdp: MDP) -> Sequence[Figure]:
    with reading(path) as text:
        return parse_figures(text, mdp)
