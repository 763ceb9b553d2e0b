"""Optional dependencies, imported where they are used."""

from importlib import import_module
from typing import Any


def require(module: str, purpose: str) -> Any:
    """The module, or an ImportError with the command that installs it."""
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise ImportError(f"{purpose} needs {package}: pip install {package}") from None
