"""The textbook names of `pure`, run in C: the same signatures, the same bits, the same errors.

Importing this package fails, with the remedy, where the C extension is missing or stale.
"""

from ..pure import MDP, ModelError
from .agents import PassiveADPAgent
from .simulator import run_trials
from .textbook import (
    calc_eu,
    calc_meu,
    greedy_policy,
    policy_evaluation,
    policy_iteration,
    value_iteration,
)

__all__ = [
    "MDP",
    "ModelError",
    "PassiveADPAgent",
    "calc_eu",
    "calc_meu",
    "greedy_policy",
    "policy_evaluation",
    "policy_iteration",
    "run_trials",
    "value_iteration",
]
