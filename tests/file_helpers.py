"""Shared by the tests of files."""

import pytest

import tabmdp
from tabmdp import backends


@pytest.fixture(params=["c", "python"])
def packer(request, monkeypatch):
    """Runs a test with the checks and packing in C, and again as if the extension were missing."""
    if request.param == "python":
        monkeypatch.setattr(backends, "why_no_accel", lambda: "left out by the test")


def loaded(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return tabmdp.load(path)


def round_trip(mdp, folder, suffix):
    tabmdp.save(mdp, folder / f"model{suffix}")
    return tabmdp.load(folder / f"model{suffix}")


def contents(mdp):
    """All that a model says, however its rows share their storage."""
    arrays = [
        (mdp.reward(s), mdp.is_terminal(s), [(a, mdp.outcomes(s, a)) for a in mdp.actions(s)])
        for s in mdp.states
    ]
    names = [each and list(each) for each in mdp.names]
    return arrays, names, mdp.num_actions, mdp.start, mdp.rho, mdp.gamma, mdp.shape


def utilities(mdp, gamma=0.9):
    """By the textbook, with None for a wall."""
    values = tabmdp.accel.value_iteration(mdp, gamma=gamma, epsilon=1e-11)
    return [None if mdp.is_wall(state) else value for state, value in enumerate(values)]
