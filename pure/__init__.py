"""The model and the textbook algorithms, on the standard library alone.

Read `model` and `utilities` (as in "expected utility") first, and then any algorithm:

    AIMA Figure 17.4    value_iteration       AIMA Figure 21.2    passive_adp, learned_model
    AIMA Figure 17.7    policy_iteration      AIMA Figure 21.4    passive_td, estimates
    Grinnell's Alg. 1   policy_evaluation     AIMA Figure 21.8    q_learning, action_values
    AIMA Eq. 17.4       greedy                AIMA Sec. 21.3.2    sarsa
    the environment     simulator             AIMA Sec. 21.2.1    direct_estimation

The book has no rewards on actions and no adversary: to follow it, read r(s,a) as 0, ρ as 1, and
skip what stands under `gamma == 1`. The other files keep checks, ties, stopping and γ = 1 out of
the algorithms' way. "AIMA" is Russell and Norvig, *Artificial Intelligence: A Modern Approach*,
3rd edition.
"""

from .direct_estimation import DirectEstimationAgent
from .errors import ModelError
from .greedy import greedy_policy
from .guards.counting import TransitionCounter
from .guards.trials import trials_can_end
from .model import MDP
from .passive_adp import PassiveADPAgent
from .passive_td import PassiveTDAgent
from .policy_evaluation import policy_evaluation
from .policy_iteration import policy_iteration
from .q_learning import QLearningAgent
from .sarsa import SarsaAgent
from .schedule import Schedule
from .simulator import Simulator, run_trials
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
