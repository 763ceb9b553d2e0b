"""The code that the page shows beside each algorithm, read from `pure/` as it is installed."""

import inspect
from collections.abc import Callable
from pathlib import Path
from textwrap import dedent
from typing import Any

from ..pure.passive_adp import PassiveADPAgent
from ..pure.policy_evaluation import policy_evaluation
from ..pure.policy_iteration import policy_iteration
from ..pure.utilities import best_lookahead, calc_eu, lookahead
from ..pure.value_iteration import threshold, value_iteration
from .backups import Json

# For each tab: the algorithm and what it calls, and how its line begins at each stage of a step.
CODE: dict[str, tuple[list[Callable[..., Any]], dict[str, tuple[str, ...]]]] = {
    "solution": ([best_lookahead, lookahead, calc_eu], {"evaluate": ("return ",)}),
    "value": (
        [value_iteration, threshold, best_lookahead, lookahead, calc_eu],
        {"start": ("while ",), "evaluate": ("U_new[s] = ",), "done": ("return ",)},
    ),
    "policy": (
        [policy_iteration, policy_evaluation, best_lookahead, lookahead, calc_eu],
        {"evaluate": ("U = ",), "improve": ("pi[s] = ",), "done": ("return ",)},
    ),
    "adp": (
        [PassiveADPAgent.__call__, policy_evaluation, lookahead, calc_eu],
        {"evaluate": ("mdp.P[s][a][t] = ", "self.U = ")},
    ),
}


def listings() -> Json:
    return {tab: _listing(*code) for tab, code in CODE.items()}


def _listing(functions: list[Callable[..., Any]], stages: dict[str, tuple[str, ...]]) -> Json:
    sources = list(map(_source, functions))
    lines = list(enumerate(sources[0]["lines"], sources[0]["first"]))
    marks = {
        stage: [number for number, line in lines if line.lstrip().startswith(beginnings)]
        for stage, beginnings in stages.items()
    }
    return {"sources": sources, "marks": marks}


def _source(function: Callable[..., Any]) -> Json:
    lines, first = inspect.getsourcelines(function)
    file = f"pure/{Path(inspect.getfile(function)).name}"
    return {"file": file, "first": first, "lines": dedent("".join(lines)).splitlines()}
