"""The model and the textbook algorithms, on the standard library alone.

Read `model`, then `utilities`, then any algorithm. "AIMA" is Russell and Norvig,
*Artificial Intelligence: A Modern Approach*, 3rd edition.
"""

from .counting import TransitionCounter
from .direct_estimation import DirectEstimationAgent
from .errors import ModelError
from .greedy import greedy_policy
from .model import MDP
from .passive_adp import PassiveADPAgent
from .passive_td import PassiveTDAgent
from .policy_evaluation import policy_evaluation
from .policy_iteration import policy_iteration
from .q_learning import QLearningAgent
from .sarsa import SarsaAgent
from .schedule import Schedule
from .simulator import Simulator, run_trials
from .trial_checks import trials_can_end
from .utilities import calc_eu, calc_meu
from .value_iteration import value_iteration

__all__ = [
    "MDP",
    "DirectEstimationAgent",
    "ModelError",
    "PassiveADPAgent",
    "PassiveTDAgent",
    "QLearningAgent",
    "SarsaAgent",
    "Schedule",
    "Simulator",
    "TransitionCounter",
    "calc_eu",
    "calc_meu",
    "greedy_policy",
    "policy_evaluation",
    "policy_iteration",
    "run_trials",
    "trials_can_end",
    "value_iteration",
]
