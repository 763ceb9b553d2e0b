"""Checks that a public function was given the right kind of object."""

from .pure import MDP, ModelError
from .pure.guards.checks import check_function


def check_model(mdp: object) -> None:
    if not isinstance(mdp, MDP):
        raise ModelError(f"expected a model, not {type(mdp).__name__}; get one from tabmdp.load")


def check_progress(progress: object) -> None:
    check_function("progress", progress)
