"""Models, results and policies in files. The suffix of a path chooses the format.

Each format's module is imported when it is first needed, which keeps `import tabmdp` quick.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress

from ..arguments import check_model
from ..files import FilePath, as_path, blaming, read_text, replacing, write_text
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_count
from ..worlds import BUILT_IN, grid
from . import lab

SUFFIXES = ".mdp, .grid, .csv or .npz"


def load(source: FilePath) -> MDP:
    """A built-in world ("4x3", "16x4", "catmouse"), or the model in a file.

    A file without one of the other suffixes is read as `.csv` if it has such a header, and else
    as the lab's `.mdp`.
    """
    if isinstance(source, str) and source in BUILT_IN:
        return BUILT_IN[source]()
    path = as_path(source)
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
        return (lab.parse_mdp if suffix == ".mdp" else _parse_unlabelled)(read_text(path))


def _parse_unlabelled(text: str) -> MDP:
    from .sheets import NoHeaderError
    from .transitions import parse_csv

    with suppress(NoHeaderError):
        return parse_csv(text)
    try:
        return lab.parse_mdp(text)
    except ModelError as fault:
        raise ModelError(
            f"its suffix is not {SUFFIXES}, and it has no table's header; read as .mdp, {fault}"
        ) from None


def save(mdp: MDP, path: FilePath) -> None:
    """Write the model, completely or not at all. A format that cannot hold it says so."""
    if not isinstance(mdp, MDP):
        raise ModelError("save takes a model and then a path; for a result, use save_result")
    path, suffix = as_path(path), model_suffix(path)
    with blaming(path):
        match suffix:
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


def model_suffix(path: FilePath) -> str:
    if (suffix := as_path(path).suffix.lower()) not in (".mdp", ".grid", ".csv", ".npz"):
        raise ModelError(f"{path}: the suffix must be {SUFFIXES}")
    return suffix


def load_policy(path: FilePath, mdp: MDP) -> list[int]:
    """The policy in a result's JSON or CSV, or in the lab's `.policy`, checked for the model."""
    from .policies import parse_any_policy

    path = as_path(path)
    check_model(mdp)
    with blaming(path):
        return parse_any_policy(read_text(path), mdp)


def save_policy(policy: Sequence[int], path: FilePath) -> None:
    """Write an action's number for each state, as the lab does."""
    if not isinstance(policy, Iterable) or isinstance(policy, Mapping | Set | str):
        raise ModelError(f"save_policy takes a list of actions, not {type(policy).__name__}")
    path = as_path(path)
    with blaming(path):
        write_text(path, (f"{check_count('an action', action)}\n" for action in policy))
