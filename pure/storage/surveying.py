"""What the solver's proofs need to know of the rows. The twin of csrc/solver/survey.c."""

import math
from itertools import pairwise

from .rows import Rows


def survey(rows: Rows) -> tuple[float, float, float, float, float]:
    """The fields of `Survey` in tabmdp/solving/interface.py."""
    spans = list(pairwise(rows.first_entry))
    longest = max((end - begin for begin, end in spans), default=0)
    sums = (math.fsum([-1.0, *rows.probabilities[begin:end]]) for begin, end in spans)
    rewards = rows.rewards, rows.action_rewards, rows.transition_rewards
    return (
        longest * (4 if rows.transition_rewards else 1),  # r(s,a) is then a rounded mean
        max(map(abs, sums), default=0.0),
        sum(max(0.0, max(kind, default=0.0)) for kind in rewards),
        sum(max(0.0, -min(kind, default=0.0)) for kind in rewards),
        sum(spans[shared][1] - spans[shared][0] for shared in rows.distribution),
    )
