"""Models, results and policies in files. The suffix of a path chooses the format.

Each format's module is imported when it is first needed, which keeps `import tabmdp` quick.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..criteria import HorizonResult
from ..pure import MDP, ModelError
from ..pure.checks import check_count
from ..worlds import BUILT_IN, grid
from . import lab
from .files import FilePath, blaming, read_text, replacing, write_text

if TYPE_CHECKING:
    from .results import AnyResult

SUFFIXES = ".mdp, .grid, .csv or .npz"


def load(source: FilePath) -> MDP:
    """A built-in world ("4x3", "16x4", "catmouse"), or the model in a file.

    A file without one of the other suffixes is read as the lab's `.mdp`.
    """
    if isinstance(source, str) and source in BUILT_IN:
        return BUILT_IN[source]()
    path = Path(source)
    suffix = path.suffix.lower()
    with blaming(path):
        if not path.exists():
            raise ModelError(f"no such file; the built-in worlds are {', '.join(BUILT_IN)}")
        if suffix == ".npz":
            from .archive import read_npz

            return read_npz(path)
        if suffix in (".csv", ".tsv"):
            from .transitions import parse_csv

            return parse_csv(read_text(path))
        if suffix == ".grid":
            return grid(read_text(path))
        try:
            return lab.parse_mdp(read_text(path))
        except (ModelError, UnicodeDecodeError) as fault:
            if suffix == ".mdp":
                raise
            raise ModelError(f"its suffix is not {SUFFIXES}; read as .mdp, {fault}") from None


def save(mdp: MDP, path: FilePath) -> None:
    """Write the model, completely or not at all. A format that cannot hold it says so."""
    if not isinstance(mdp, MDP):
        raise ModelError("save takes a model and then a path; for a result, use save_result")
    path = Path(path)
    with blaming(path):
        match path.suffix.lower():
            case ".mdp":
                write_text(path, lab.format_mdp(mdp))
            case ".grid":
                from .maps import format_grid

                write_text(path, [format_grid(mdp)])
            case ".csv":
                from .transitions import format_csv

                write_text(path, format_csv(mdp))
            case ".npz":
                from .archive import write_npz

                with replacing(path) as file:
                    write_npz(mdp, file)
            case _:
                raise ModelError(f"the suffix must be {SUFFIXES}")


def save_result(result: "AnyResult", path: FilePath) -> None:
    """Write a result as `.json` or `.csv`, or just its policy as the lab's `.policy`."""
    from .results import to_csv, to_json

    suffix = result_suffix(path)
    with blaming(path):
        if suffix == ".json":
            write_text(Path(path), [to_json(result), "\n"])
        elif suffix == ".csv":
            write_text(Path(path), to_csv(result))
        elif isinstance(result, HorizonResult):
            raise ModelError(
                "a .policy file cannot hold a policy for each stage; use .json or .csv"
            )
        else:
            write_text(Path(path), (f"{action}\n" for action in result.policy))


def result_suffix(path: FilePath) -> str:
    if (suffix := Path(path).suffix.lower()) not in (".json", ".csv", ".policy"):
        raise ModelError(f"{path}: a result's suffix must be .json, .csv or .policy")
    return suffix


def load_policy(path: FilePath, mdp: MDP) -> list[int]:
    """The policy in a result's JSON or CSV, or in the lab's `.policy`, checked for the model."""
    from .policies import parse_any_policy

    with blaming(path):
        return parse_any_policy(read_text(Path(path)), mdp)


def save_policy(policy: Sequence[int], path: FilePath) -> None:
    """Write an action's number for each state, as the lab does."""
    with blaming(path):
        write_text(Path(path), (f"{check_count('an action', action)}\n" for action in policy))
