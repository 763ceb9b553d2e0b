"""Choosing between `pure` and `accel`, and building models on the faster one."""

from functools import cache, partial
from importlib import import_module
from types import ModuleType

from .. import pure
from ..pure.errors import ModelError
from ..pure.storage import building, packing
from ..pure.storage.rows import Rows
from ..pure.storage.sources import Source

BACKENDS = ("auto", "pure", "accel")


@cache
def why_no_accel() -> str | None:
    try:
        import_module("..accel", __package__)
    except ImportError as cause:
        return str(cause)
    return None


def resolve(backend: str) -> str:
    """Which backend will run. Asking for a missing accelerator by name is an error."""
    if backend not in BACKENDS:
        raise ModelError(f"backend must be one of {', '.join(BACKENDS)}, not {backend!r}")
    if backend == "accel" and (cause := why_no_accel()):
        raise ImportError(cause)
    return "pure" if backend == "pure" or why_no_accel() else "accel"


def textbook(backend: str = "auto") -> ModuleType:
    """The package that holds the textbook names."""
    return pure if resolve(backend) == "pure" else import_module("..accel", __package__)


def _pack(source: Source, frame: packing.Frame) -> Rows:
    if why_no_accel():
        return packing.pack(source, frame)
    from ..accel.packing import pack

    return pack(source, frame)


build_mdp = partial(building.build_mdp, pack=_pack)
