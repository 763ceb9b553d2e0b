"""Tabular Markov decision processes: a readable reference, a C twin, and a solver with proofs."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# In a clone, pure/, accel/ and worlds/ stand beside this folder; an install puts them inside it.
if not os.path.isdir(os.path.join(__path__[0], "pure")):
    __path__.append(os.path.dirname(__path__[0]))

from . import pure, waterloo, worlds
from .formats import load, load_policy, save, save_policy, save_result
from .models.arrays import from_arrays
from .models.environments import from_gymnasium
from .models.functions import from_function
from .pure import MDP, ModelError, Schedule
from .results.named import policy_by_name
from .results.result import Result
from .solving import evaluate, solve
from .solving.average import AverageResult, solve_average
from .solving.horizon import HorizonResult, solve_horizon

if TYPE_CHECKING:
    from . import views
    from .learning import learn

__version__ = "0.1.0"

__all__ = [
    "MDP",
    "AverageResult",
    "HorizonResult",
    "ModelError",
    "Result",
    "Schedule",
    "evaluate",
    "from_arrays",
    "from_function",
    "from_gymnasium",
    "learn",
    "load",
    "load_policy",
    "policy_by_name",
    "pure",
    "save",
    "save_policy",
    "save_result",
    "solve",
    "solve_average",
    "solve_horizon",
    "views",
    "waterloo",
    "worlds",
]


def __getattr__(name: str) -> Any:
    """What is slow to import, or may be missing, waits until it is used."""
    if name == "learn":
        return import_module(".learning", __name__).learn
    if name in ("accel", "views", "cluster"):
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
