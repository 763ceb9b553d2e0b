"""Results as strict JSON, as CSV, and as the lab's `.policy`."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ..files import FilePath, as_path, blaming, write_text
from ..pure import ModelError
from ..results.base import VERSION, BaseResult
from . import naming, save_policy
from .sheets import labels_of, quoted


def save_result(result: BaseResult, path: FilePath) -> None:
    """Write a result as `.json` or `.csv`, or just its policy as the lab's `.policy`."""
    path, suffix = as_path(path), result_suffix(path, getattr(result, "staged", False))
    policy: Any = getattr(result, "policy", None)  # an agent has one too
    if suffix == ".policy" and policy is not None:
        return save_policy(policy, path)
    if not isinstance(result, BaseResult) or result.learned:
        raise ModelError(
            f"save_result takes what solve or evaluate returns, not {type(result).__name__}; for a "
            "model use save, and for what learn returns its to_json() or to_csv()"
        )
    with blaming(path):
        return write_text(path, to_csv(result) if suffix == ".csv" else to_json(result))


def result_suffix(path: FilePath, staged: bool) -> str:
    """`staged` says that the result has a policy for each stage."""
    if (suffix := as_path(path).suffix.lower()) not in (".json", ".csv", ".policy"):
        raise ModelError(f"{path}: a result's suffix must be .json, .csv or .policy")
    if staged and suffix == ".policy":
        raise ModelError(
            f"{path}: a .policy file cannot hold a policy for each stage; use .json or .csv"
        )
    return suffix


def to_json(result: BaseResult) -> Iterator[str]:
    fields = {"version": VERSION, **result.fields(), "backend": result.backend}
    for kind, names in ("state", result.mdp.state_names), ("action", result.mdp.action_names):
        if names:
            fields[f"{kind}_names"] = naming.to_json(names, kind)
    return chain(naming.dumped(fields), "\n")


def to_csv(result: BaseResult) -> Iterator[str]:
    """The result's columns, with states and actions by name."""
    mdp, columns = result.mdp, result.columns()
    named = (
        ("state", mdp.state_names, mdp.num_states),
        ("action", mdp.action_names, mdp.num_actions),
    )
    for kind, names, size in named:
        if kind in columns:
            labels = dict(enumerate(quoted(labels_of(names, size, kind))))
            columns[kind] = map(labels.get, columns[kind])
    cells = (("" if cell is None else str(cell) for cell in each) for each in columns.values())
    lines = map(",".join, chain([columns], zip(*cells, strict=True)))
    while piece := list(islice(lines, naming.PIECE)):
        yield "\n".join(piece) + "\n"
