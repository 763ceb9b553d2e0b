"""Tabular Markov decision processes: a readable reference, a C twin, and a solver with proofs."""

import os

# In a clone, pure/, accel/ and worlds/ stand beside this folder; an install puts them inside it.
if not os.path.isdir(os.path.join(__path__[0], "pure")):
    __path__.append(os.path.dirname(__path__[0]))

from . import pure, waterloo, worlds
from .arrays import from_arrays
from .formats import load, load_policy, save, save_policy
from .pure import MDP, ModelError
from .result import Result
from .solving import evaluate, solve

__version__ = "0.1.0"

__all__ = [
    "MDP",
    "ModelError",
    "Result",
    "evaluate",
    "from_arrays",
    "load",
    "load_policy",
    "pure",
    "save",
    "save_policy",
    "solve",
    "waterloo",
    "worlds",
]
