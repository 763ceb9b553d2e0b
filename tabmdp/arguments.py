"""Checks that a public function was given the right kind of object."""

from .pure import MDP, ModelError


def check_model(mdp: object) -> None:
    if not isinstance(mdp, MDP):
        raise ModelError(f"expected a model, not {type(mdp).__name__}; get one from tabmdp.load")


def check_progress(progress: object) -> None:
    if progress is not None and not callable(progress):
        raise ModelError(f"progress must be a function, not {progress!r:.40}")
