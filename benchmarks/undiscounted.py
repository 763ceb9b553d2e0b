"""Reachability and total reward, at γ = 1, against Storm's sound mode.

Usage: undiscounted.py [FOLDER]. Without a folder it takes the models that stormpy ships. A folder
of the Quantitative Verification Benchmark Set needs a `jobs.txt`, whose lines each hold a JANI
file, its constants or `-`, and a property. Neither side's model building is counted.
"""

import sys
import tarfile
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import stormpy
from scipy import sparse
from timing import duration, print_means, print_row, timed

import tabmdp

Job = tuple[str, Any, Any]  # its name, Storm's description of the model, and the property

SHIPPED = [
    ("mdp/coin2.nm", "K=32", 'Rmax=? [F "finished"]'),
    ("mdp/firewire.nm", "delay=24,fast=0.5", 'R{"time"}min=? [F "elected"]'),
    ("mdp/wlan0_collide.nm", "COL=6,TRANS_TIME_MAX=315", 'Pmax=? [F "twoCollisions"]'),
    ("mdp/leader4.nm", "", 'Rmax=? [F "elected"]'),
    ("dtmc/brp.pm", "N=1024,MAX=5", 'P=? [F "target"]'),
    ("dtmc/nand-5-2.pm", "", 'P=? [F "target"]'),
]


def shipped() -> Iterator[Job]:
    for file, constants, formula in SHIPPED:
        path = Path(stormpy.__file__).parent / "examples/files" / file
        program = stormpy.parse_prism_program(str(path))
        properties = stormpy.parse_properties(formula, program)
        program, properties = stormpy.instantiate_constants(program, constants, properties)
        yield path.stem, program, properties[0]


def listed(folder: Path) -> Iterator[Job]:
    for line in (folder / "jobs.txt").read_text().splitlines():
        file, constants, name = line.split()
        jani, properties = stormpy.parse_jani_model(str(folder / file), property_filter=[name])
        jani, properties = stormpy.instantiate_constants(jani, constants.strip("-"), properties)
        yield f"{Path(file).stem}, {name}", jani, properties[0]


def arrays(model: Any) -> tuple[Any, Any, Any]:
    """P and R with a row for each choice, and the state that each belongs to."""
    with tempfile.TemporaryDirectory() as folder:
        stormpy.io.export_to_umb(model, f"{folder}/model.umb")
        with tarfile.open(f"{folder}/model.umb") as archive:
            files = {f.name: archive.extractfile(f).read() for f in archive if f.isfile()}
    states = np.arange(model.nr_states)
    first = files.get("state-to-choices.bin")
    owners = np.repeat(states, np.diff(np.frombuffer(first, "<i8"))) if first else states
    parts = ("branch-to-probability", "<f8"), ("branch-to-target", "<i8")
    entries = [np.frombuffer(files[f"{name}.bin"], kind) for name, kind in parts]
    starts = np.frombuffer(files["choice-to-branches.bin"], "<i8")
    R = np.zeros(len(owners))
    for name, content in files.items():
        if name.startswith("annotations/rewards"):
            R += np.frombuffer(content)[owners if "/states/" in name else slice(None)]
    return sparse.csr_matrix((*entries, starts), (len(owners), len(states))), R, owners


def where(model: Any, formula: Any) -> Any:
    holds = np.zeros(model.nr_states, bool)
    holds[list(stormpy.model_checking(model, formula).get_truth_values_vector())] = True
    return holds


def translated(model: Any, formula: Any) -> tuple[tabmdp.MDP, int]:
    """A model with the same optimum, times the sign."""
    P, R, owners = arrays(model)
    path, operator = formula.subformula, str(formula).split("[")[0]
    goal = where(model, path.right_subformula if path.is_until_formula else path.subformula)
    ends = goal | ~where(model, path.left_subformula) if path.is_until_formula else goal
    sign = -1 if "min" in operator or ">=" in operator else 1
    R = sign * (P @ goal if formula.is_probability_operator_formula else R)
    actions = np.arange(len(owners)) - np.searchsorted(owners, owners)
    pairs = {"s_indices": owners, "a_indices": actions}
    return tabmdp.from_arrays(P, R, **pairs, terminal=np.flatnonzero(ends).tolist()), sign


def main(jobs: Iterator[Job]) -> None:
    print_row(["Model", "States", "Storm", "solve", "Ratio"], header=True)
    ratios, sound = [], stormpy.environments.sound()
    for name, description, question in jobs:
        model = stormpy.build_model(description, [question])
        mdp, sign = translated(model, question.get_raw_formula())
        ours, result = timed(partial(tabmdp.solve, mdp, 1))
        theirs, answer = timed(partial(stormpy.model_checking, model, question, environment=sound))
        start = model.initial_states[0]
        expected = float(answer[start])
        assert np.isclose(sign * result.utilities[start], expected, rtol=3e-6, atol=0), name
        ratios.append(theirs / ours)
        times = duration(theirs), duration(ours), f"{ratios[-1]:.1f}x"
        print_row([name, f"{mdp.num_states:,}", *times])
    print_means(ratios)


if __name__ == "__main__":
    main(listed(Path(sys.argv[1])) if sys.argv[1:] else shipped())
