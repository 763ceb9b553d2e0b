"""Runs lab_baseline.c, a lab-style ADP program, compiled at -O2."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import tabmdp


class LabRun(NamedTuple):
    seconds: float  # of the trials alone, at best
    moves: int
    utilities: list[float]


def lab_adp(
    mdp: tabmdp.MDP, policy: Sequence[int], gamma: float, epsilon: float, trials: int
) -> LabRun:
    """Under glibc it draws the same numbers as the seed "lab"."""
    with tempfile.TemporaryDirectory() as folder:
        program, model = Path(folder, "adp"), Path(folder, "model.mdp")
        source = Path(__file__).with_suffix(".c")
        subprocess.run(["cc", "-O2", source, "-o", program, "-lm"], check=True)
        tabmdp.save(mdp, model)
        command = [str(word) for word in (program, gamma, epsilon, model, trials)]
        runs = []
        for _ in range(3):
            output = subprocess.check_output(command, input=" ".join(map(str, policy)), text=True)
            *utilities, moves, seconds = map(float, output.split())
            runs.append(LabRun(seconds, int(moves), utilities))
    return min(runs)
