"""Results as strict JSON and as CSV.

In JSON, walls and unvisited states are null, and infinities "inf" and "-inf".
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from ..pure import MDP
from ..results.result import Result
from ..solving.average import AverageResult
from ..solving.horizon import HorizonResult
from . import naming
from .sheets import labels_of, quoted

AnyResult = Result | HorizonResult | AverageResult
VERSION = 1


def json_utilities(mdp: MDP, utilities: Sequence[float | None]) -> list[float | str | None]:
    first_row, terminal = mdp.rows.first_row, mdp.rows.terminal
    return [
        None
        if value is None or (first_row[state] == first_row[state + 1] and not terminal[state])
        else (str(value) if math.isinf(value) else value)
        for state, value in enumerate(utilities)
    ]


def to_json(result: AnyResult) -> str:
    return "".join(json_pieces(result))


def json_pieces(result: AnyResult) -> Iterator[str]:
    mdp = result.mdp
    fields: dict[str, Any] = {"version": VERSION}
    if isinstance(result, HorizonResult):
        utilities = [json_utilities(mdp, stage) for stage in result.utilities]
        fields |= {"gamma": result.gamma, "horizon": result.horizon, "utilities": utilities}
    elif isinstance(result, AverageResult):
        fields |= {"gain": result.gain, "bias": json_utilities(mdp, result.bias)}
    else:
        fields |= {"gamma": result.gamma, "utilities": json_utilities(mdp, result.utilities)}
    fields["policy"] = result.policy
    if not isinstance(result, HorizonResult):
        fields["error_bound"] = result.error_bound if result.error_bound < math.inf else "inf"
    if isinstance(result, Result):
        fields["error_bounds"] = result.error_bounds
    fields["backend"] = result.backend
    for kind, names in ("state", mdp.state_names), ("action", mdp.action_names):
        if names:
            fields[f"{kind}_names"] = naming.to_json(names, kind)
    return naming.dumped(fields)


def to_csv(result: AnyResult) -> Iterator[str]:
    """A row for each state, by name. A wall's utility and a terminal's action are empty."""
    mdp = result.mdp
    states = list(quoted(labels_of(mdp.state_names, mdp.num_states, "state")))
    actions = list(quoted(labels_of(mdp.action_names, mdp.num_actions, "action")))
    first_row = mdp.rows.first_row

    def rows(values: list[float], policy: list[int], before: str = "", after: str = "") -> str:
        return "".join(
            f"{before}{states[s]},{actions[policy[s]] if first_row[s] < first_row[s + 1] else ''},"
            f"{'' if value is None else value}{after}\n"
            for s, value in enumerate(json_utilities(mdp, values))
        )

    if isinstance(result, HorizonResult):
        yield "stage,state,action,utility\n"
        for stage, policy in enumerate(result.policy):
            yield rows(result.utilities[stage], policy, before=f"{stage},")
    elif isinstance(result, AverageResult):
        yield "state,action,bias,gain\n" + rows(result.bias, result.policy, after=f",{result.gain}")
    else:
        yield "state,action,utility\n" + rows(result.utilities, result.policy)
