"""Results as strict JSON: walls and unvisited states are null, infinities "inf" and "-inf"."""

import json
import math
from collections.abc import Sequence

from ..pure import MDP
from ..result import Result


def json_utilities(mdp: MDP, utilities: Sequence[float | None]) -> list[float | str | None]:
    return [
        None if value is None or mdp.is_wall(state) else str(value) if math.isinf(value) else value
        for state, value in enumerate(utilities)
    ]


def to_json(result: Result) -> str:
    fields = {
        "gamma": result.gamma,
        "utilities": json_utilities(result.mdp, result.utilities),
        "policy": result.policy,
        "error_bound": result.error_bound,
        "backend": result.backend,
    }
    return json.dumps(fields, allow_nan=False)
