"""Optional dependencies, imported where they are used."""

from importlib import import_module
from typing import Any

CURES = {"mpi4py": "load your cluster's MPI module, or pip install mpich"}  # its library is apart


def require(module: str, purpose: str) -> Any:
    """The module, or an ImportError with the command that installs it."""
    package = module.partition(".")[0]
    try:
        return import_module(module)
    except (ImportError, OSError, RuntimeError) as fault:
        if isinstance(fault, ModuleNotFoundError):
            raise ImportError(f"{purpose} needs {package}: pip install {package}") from None
        cause = str(fault).strip().partition("\n")[0]
        cure = CURES.get(package, "install it again")
        message = f"{purpose} needs {package}, which does not load ({cause}); {cure}"
        raise ImportError(message) from fault
