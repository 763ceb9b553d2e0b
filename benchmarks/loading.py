"""Building and loading models, each beside the least that the job could cost.

Run `python benchmarks/loading.py [map] [npz] [csv] [mdp] [function]`. Needs NumPy and a C compiler.
"""

import csv
import random
import subprocess
import sys
import tempfile
from collections import deque
from ctypes import CDLL
from pathlib import Path

import numpy as np
from timing import duration, print_row, timed

import tabmdp
from tabmdp.backends import choose
from tabmdp.pure.storage.sources import Table

FSCANF = """
#include <stdio.h>
int count(const char *path) {
    FILE *file = fopen(path, "r");
    double number;
    int numbers = 0;
    while (fscanf(file, "%lf", &number) == 1) numbers++;
    fclose(file);
    return numbers;
}
"""


def compare(job, ours, yardstick, theirs):
    mine, other = timed(ours, 5, most=5)[0], timed(theirs, 5, most=5)[0]
    print_row([job, duration(mine), yardstick, duration(other), f"{mine / other:.2f}"])


def map_text(side):
    rng = random.Random(0)
    rows = ["".join(rng.choices(".#-+", [8000, 2000, 10, 1], k=side)) for _ in range(side)]
    return "gamma = 0.99\n" + "\n".join(rows)


def random_model(states, actions, width, paid=True):
    """Random successors, and probabilities and rewards that are all different."""
    rng, pairs = np.random.default_rng(0), states * actions
    table = Table.of_lengths(
        [actions] * states,
        np.tile(np.arange(actions, dtype=np.int32), states),
        [width] * pairs,
        rng.integers(0, states, pairs * width, np.int32) if width < states else (),
        rng.dirichlet(np.ones(width), pairs).ravel(),
        rng.random(pairs) if paid else (),
    )
    return choose().build_mdp(table, num_actions=actions)


def queues(room):
    """Two queues in a line: about as cheap as a user's function can be."""

    def step(state, rate):
        first, second = state
        reward = -first - second - rate
        yield 0.25, (min(first + 1, room), second), reward
        yield rate, (first - 1, second + 1) if first and second < room else state, reward
        yield 0.75 - rate, (first, max(second - 1, 0)), reward

    return step, (0, 0), (0.3, 0.4, 0.5)


def walk(length):
    def step(state, move):
        return [(1.0, (state + move) % length, -1.0)]

    return step, 0, (1, -1)


def from_function(step, start, actions):
    return tabmdp.from_function(step, start=start, actions=actions)


def maps(folder):
    for side in 316, 1000:
        text = map_text(side)
        mdp = tabmdp.worlds.grid(text)
        build, solve = lambda t=text: tabmdp.worlds.grid(t), lambda m=mdp: tabmdp.solve(m)
        compare(f"map, {side} × {side}", build, "`solve`", solve)


def files(path, models, yardstick, theirs):
    for name, mdp in models.items():
        tabmdp.save(mdp, path)
        job = f"`{path.suffix}`, {name}, {path.stat().st_size / 1e6:.0f} MB"
        compare(job, lambda: tabmdp.load(path), yardstick, lambda: theirs(path))


def archives(folder):
    def read(path):
        with np.load(path) as archive:
            return dict(archive)

    models = {f"{n:,} random states": random_model(n, 10, 10) for n in (10_000, 100_000)}
    models["1000 × 1000 map"] = tabmdp.worlds.grid(map_text(1000))
    models["90,000 named states"] = from_function(*queues(299))
    files(folder / "a.npz", models, "`numpy.load`", read)


def tables(folder):
    def read(path):
        with path.open(newline="") as file:
            deque(csv.reader(file), 0)

    models = {f"{20 * n:,} random rows": random_model(n, 4, 5) for n in (5_000, 50_000)}
    models["a million rows of a map"] = tabmdp.worlds.grid(map_text(330))
    models["a million named rows"] = from_function(*queues(333))
    path = folder / "a.csv"
    files(path, models, "`csv.reader`", read)

    tabmdp.save(models["1,000,000 random rows"], path)
    header, *rows = path.read_text().splitlines(keepends=True)
    random.Random(0).shuffle(rows)
    path.write_text("".join([header, *rows]))
    job = "`.csv`, the million random rows, shuffled"
    compare(job, lambda: tabmdp.load(path), "`csv.reader`", lambda: read(path))


def lab_files(folder):
    library = folder / "count.so"
    command = ["cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=FSCANF, text=True, check=True)
    models = {f"{n:,} sparse states": random_model(n, 4, 3, False) for n in (316, 1000)}
    models["1,000 dense states"] = random_model(1000, 1, 1000, False)
    files(folder / "a.mdp", models, "`fscanf`", lambda path: CDLL(library).count(bytes(path)))


def functions(folder):
    problems = {"queues": queues(99), "longer queues": queues(315), "a ring": walk(100_000)}
    for name, (step, start, actions) in problems.items():
        states = from_function(step, start, actions).state_names

        def call(step=step, states=states, actions=actions):
            for state in states:
                for action in actions:
                    for _ in step(state, action):
                        pass

        job = f"`from_function`, {name}, {len(states):,} states"
        compare(job, lambda p=problems[name]: from_function(*p), "calling it", call)


PARTS = {"map": maps, "npz": archives, "csv": tables, "mdp": lab_files, "function": functions}

if __name__ == "__main__":
    print_row(["Job", "tabmdp", "Yardstick", "Its time", "Ratio"], header=True)
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(scratch))
