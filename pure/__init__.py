"""The model and the textbook algorithms, on the standard library alone.

Read `model`, then `utilities`, then any algorithm. "AIMA" is Russell and Norvig,
*Artificial Intelligence: A Modern Approach*, 3rd edition.
"""

from .errors import ModelError
from .greedy import greedy_policy
from .model import MDP
from .passive_adp import PassiveADPAgent
from .policy_evaluation import policy_evaluation
from .policy_iteration import policy_iteration
from .simulator import run_trials
from .utilities import calc_eu, calc_meu
from .value_iteration import value_iteration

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
