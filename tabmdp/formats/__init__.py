"""Models and policies in files. The suffix of a path chooses the format."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..pure import MDP, ModelError
from ..worlds import BUILT_IN
from . import lab
from .files import blaming, read_text, write_text

FilePath = str | os.PathLike[str]


def load(source: FilePath) -> MDP:
    """A built-in world ("4x3", "16x4", "catmouse"), or the model in a file."""
    if isinstance(source, str) and source in BUILT_IN:
        return BUILT_IN[source]()
    path = Path(source)
    with blaming(path):
        if not path.exists():
            raise ModelError(f"no such file; the built-in worlds are {', '.join(BUILT_IN)}")
        return lab.parse_mdp(read_text(path))


def save(mdp: MDP, path: FilePath) -> None:
    """Write the model, completely or not at all."""
    with blaming(path):
        if Path(path).suffix.lower() != ".mdp":
            raise ModelError("the suffix must be .mdp")
        write_text(Path(path), lab.format_mdp(mdp))


def load_policy(path: FilePath, mdp: MDP) -> list[int]:
    with blaming(path):
        return lab.parse_policy(read_text(Path(path)), mdp)


def save_policy(policy: Sequence[int], path: FilePath) -> None:
    with blaming(path):
        write_text(Path(path), (f"{action}\n" for action in policy))
