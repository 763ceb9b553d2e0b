"""Optional dependencies, imported where they are used."""

from importlib import import_module
from typing import Any

from .worlds.backends import why_no_accel


def require(module: str, purpose: str) -> Any:
    """The module, or an ImportError with the command that installs it."""
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise ImportError(f"{purpose} needs {package}: pip install {package}") from None


def accelerated(module: str) -> Any:
    """That module of `accel`, or None without the C extension."""
    return None if why_no_accel() else import_module(f".accel.{module}", __package__)
