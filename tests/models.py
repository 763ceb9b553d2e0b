"""Models and reference data for the tests."""

import json
import random
from pathlib import Path

import pytest

import tabmdp
from tabmdp.backends import choose
from tabmdp.pure.storage.sources import Table

ROOT = Path(__file__).parent.parent
ANSWERS = json.loads((ROOT / "tests/data/answers.json").read_text())
CASES = json.loads((ROOT / "tests/data/cases.json").read_text())


def shared(name):
    """A file that is not ours to ship. The test is skipped without it."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"needs ../shared/{name}")
    return path


def model(*states, **settings):
    """From a dict per state, of each action to its (probability, successor, reward) outcomes."""
    num_actions = 1 + max((action for choices in states for action in choices), default=0)
    return choose().build_mdp(Table.of(states), num_actions=num_actions, **settings)


def go(successor, reward=0.0):
    return [(1.0, successor, reward)]


def random_model(seed, states=8, actions=4, branching=3, rewards=(-2, -1, -0.5, 0, 0, 0.1, 1)):
    """Uneven action sets, some terminals, repeats, ties, any reward shape, maybe an adversary."""
    rng = random.Random(seed)
    count = rng.randint(2, states)
    shape = rng.choice(["state", "action", "transition"])
    terminal = rng.sample(range(count), rng.randint(0, min(2, count - 1)))

    def outcomes():
        weights = [rng.choice([1, 1, 2, 3]) for _ in range(rng.randint(1, branching))]
        paid = rng.choice(rewards) if shape == "action" else 0
        return [
            (
                w / sum(weights),
                rng.randrange(count),
                rng.choice(rewards) if shape == "transition" else paid,
            )
            for w in weights
        ]

    table = [
        {action: outcomes() for action in rng.sample(range(actions), rng.randint(1, actions))}
        for _ in range(count)
    ]
    own = [rng.choice(rewards) if shape == "state" or s in terminal else 0 for s in range(count)]
    mdp = model(*table, rewards=own, terminal=terminal)
    return mdp if shape == "transition" else mdp.with_adversary(rng.choice([1, 1, 0.5, 0]))


def random_policy(mdp, seed):
    rng = random.Random(seed)
    return [rng.choice(mdp.actions(state) or [0]) for state in mdp.states]


def course_worlds():
    """(model, gamma) for every world of the two courses."""
    grids = [("4x3", 1.0), ("4x3", 0.99), ("16x4", 0.99)]
    cat = tabmdp.load("catmouse")
    return [pytest.param(tabmdp.load(n), g, id=f"{n}-{g}") for n, g in grids] + [
        pytest.param(cat.with_adversary(rho), 0.95, id=f"catmouse-{rho}") for rho in (0, 0.5, 1)
    ]


def outcome(function, *arguments, **keywords):
    """What a call returns, or the words of its ModelError."""
    try:
        return function(*arguments, **keywords)
    except tabmdp.ModelError as fault:
        return f"ModelError: {fault}"


def watched(algorithm, *arguments, epsilon=1e-4, **settings):
    """All that a textbook function shows its watch."""
    seen = []
    algorithm(*arguments, epsilon=epsilon, **settings, watch=lambda *news: seen.append(news))
    return seen
