"""The model and the textbook algorithms, on the standard library alone.

Read `model` and `utilities` (as in "expected utility") first, and then any algorithm:

    value_iteration      AIMA Figure 17.4       passive_adp          AIMA Figure 21.2
    policy_evaluation    Grinnell's Alg. 1      passive_td           AIMA Figure 21.4
    policy_iteration     AIMA Figure 17.7       direct_estimation    AIMA Section 21.2.1
    greedy_policy        AIMA Equation 17.4     q_learning           AIMA Figure 21.8
    backward_induction   a finite horizon       sarsa                AIMA Section 21.3.2
    q_values             one step ahead         active_adp           AIMA Equation 21.5
    simulator            the environment        dyna_q               Sutton and Barto, 8.2

"AIMA" is Russell and Norvig, *Artificial Intelligence: A Modern Approach*, 3rd edition. The book
has no rewards on actions and no adversary: to follow it, read r(s,a) and `paid` as 0, and ρ as 1.
Its s′, r′, U′ and π are `s_new`, `r_new`, `U_new` and `pi` here.

The algorithms check nothing. The names below are thin wrappers from `guards/`, which check the
arguments, choose a start at γ = 1, and pass a `watch` that ends a loop if rounding would not.
"""

from .errors import ModelError
from .guards.agents import (
    ActiveADPAgent,
    DirectEstimationAgent,
    DynaQAgent,
    PassiveADPAgent,
    PassiveTDAgent,
    QLearningAgent,
    SarsaAgent,
)
from .guards.counting import TransitionCounter
from .guards.planning import (
    backward_induction,
    calc_eu,
    calc_meu,
    greedy_policy,
    policy_evaluation,
    policy_iteration,
    value_iteration,
)
from .guards.simulation import Simulator, run_trials
from .guards.trials import trials_can_end
from .model import MDP
from .schedule import Schedule

__all__ = [
    "MDP",
    "ActiveADPAgent",
    "DirectEstimationAgent",
    "DynaQAgent",
    "ModelError",
    "PassiveADPAgent",
    "PassiveTDAgent",
    "QLearningAgent",
    "SarsaAgent",
    "Schedule",
    "Simulator",
    "TransitionCounter",
    "backward_induction",
    "calc_eu",
    "calc_meu",
    "greedy_policy",
    "policy_evaluation",
    "policy_iteration",
    "run_trials",
    "trials_can_end",
    "value_iteration",
]
