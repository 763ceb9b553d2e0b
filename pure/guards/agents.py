"""The checked agents. Each is its figure's class, with the same methods around it."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from .. import active_adp, direct_estimation, dyna_q, passive_adp, passive_td, q_learning, sarsa
from ..exploration import Exploration
from ..model import MDP
from ..schedule import AVERAGING, BOOK_RATE, Rate
from ..storage.drawing import Drawable
from . import undiscounted
from .checks import check_epsilon, check_gamma, check_percept, check_policy
from .fates import fates
from .graph import moves_of
from .planners import check_optimism, check_planning_steps, refuse_free_loops
from .rates import check_exploration, check_rate
from .seen import Seen
from .stalls import SweepWatch


class Guarded(Drawable):
    """Comes before a figure's class among the bases, to check each percept and count the visits."""

    def __init__(self, mdp: MDP, *settings: Any) -> None:
        self.mdp, self.visits = mdp, [0 for _ in mdp.states]
        super().__init__(mdp, *settings)  # type: ignore[call-arg]

    def __call__(self, state: int, reward: float, step_reward: float = 0.0) -> int:
        """Learn from a percept, and act. `reward` is R(state); the move here paid `step_reward`."""
        state, reward, step_reward = check_percept(self.mdp, state, reward, step_reward)
        self.visits[state] += 1
        return super().__call__(state, reward, step_reward)  # type: ignore[misc, no-any-return]

    def seen(self) -> Seen:
        return Seen.among(self._estimates(), self.visits)

    @property
    def utilities(self) -> list[float | None]:
        """The estimate for each state; None for one that the agent has never seen."""
        return self.seen().utilities_in(self.mdp)

    def _estimates(self) -> Iterable[float]:
        raise NotImplementedError


class Passive(Guarded):
    passive = True
    U: Any

    def __init__(self, mdp: MDP, policy: Sequence[int], *settings: Any) -> None:
        self.policy = tuple(check_policy(mdp, policy))
        super().__init__(mdp, self.policy, *settings)

    def _estimates(self) -> Iterable[float]:
        return (self.U[state] if count else 0.0 for state, count in enumerate(self.visits))


class PassiveADPAgent(Passive, passive_adp.PassiveADPAgent):
    """Follows a fixed policy, counts what happens, and evaluates the policy on its `model`."""

    def __init__(self, mdp: MDP, policy: Sequence[int], *, gamma: float, epsilon: float) -> None:
        gamma, epsilon = check_gamma(gamma), check_epsilon(mdp, epsilon)
        super().__init__(mdp, policy, gamma, epsilon, SweepWatch(epsilon, gamma), self._is_finite)

    def _is_finite(self, model: Any) -> bool:
        return self.gamma < 1 or undiscounted.is_finite(model, self.policy)


class PassiveTDAgent(Passive, passive_td.PassiveTDAgent):
    """After each move:  U(s) ← U(s) + α(N_s)·(r + γ·U(s′) − U(s))."""

    def __init__(
        self, mdp: MDP, policy: Sequence[int], *, gamma: float, learning_rate: Rate = BOOK_RATE
    ) -> None:
        super().__init__(
            mdp, policy, check_gamma(gamma), check_rate("learning_rate", learning_rate)
        )


class DirectEstimationAgent(Passive, direct_estimation.DirectEstimationAgent):
    """A state's utility is the mean, over its visits, of the reward that was still to come."""

    def __init__(
        self, mdp: MDP, policy: Sequence[int], *, gamma: float, learning_rate: Rate = AVERAGING
    ) -> None:
        super().__init__(
            mdp, policy, check_gamma(gamma), check_rate("learning_rate", learning_rate)
        )


class Active(Guarded):
    """Q(s,a) includes R(s), as in the book, so  U(s) = max_a Q(s,a)."""

    passive = False
    Q: list[dict[int, float]]
    exploration: Exploration

    @property
    def q_values(self) -> list[dict[int, float]]:
        """For each state, the value of each available action."""
        return [values if self.mdp.actions(state) else {} for state, values in enumerate(self.Q)]

    @property
    def policy(self) -> list[int]:
        """In each state the first action tied for the best value; 0 where there is none."""
        return [self.exploration.best(values)[0] for values in self.Q]

    def q_in_turn(self) -> Sequence[float]:
        """A copy of `q_values` in one flat list."""
        return [q for values in self.q_values for q in values.values()]

    def _estimates(self) -> Iterable[float]:
        return (max(values.values()) for values in self.Q)


class ModelFree(Active):
    def __init__(
        self,
        mdp: MDP,
        *,
        gamma: float,
        learning_rate: Rate = BOOK_RATE,
        epsilon: Rate | None = None,
        attempts: int = 0,
        optimism: float = math.inf,
        seed: int = 0,
        draw_ties: bool = True,
    ) -> None:
        rates = check_gamma(gamma), check_rate("learning_rate", learning_rate)
        how = check_exploration(epsilon, attempts, optimism, seed, draw_ties)
        super().__init__(mdp, *rates, how)


class QLearningAgent(ModelFree, q_learning.QLearningAgent):
    """Q(s,a) ← Q(s,a) + α(N_sa)·(r + γ·max_a′ Q(s′,a′) − Q(s,a))."""


class SarsaAgent(ModelFree, sarsa.SarsaAgent):
    """Q(s,a) ← Q(s,a) + α(N_sa)·(r + γ·Q(s′,a′) − Q(s,a)),  for the a′ that it really takes."""


class DynaQAgent(Active, dyna_q.DynaQAgent):
    """Q-learning from each real move, and then from `planning_steps` imagined ones."""

    def __init__(
        self,
        mdp: MDP,
        *,
        gamma: float,
        planning_steps: int = 5,
        learning_rate: Rate = BOOK_RATE,
        epsilon: Rate | None = None,
        attempts: int = 0,
        optimism: float = math.inf,
        seed: int = 0,
        draw_ties: bool = True,
    ) -> None:
        rates = check_gamma(gamma), check_rate("learning_rate", learning_rate)
        how = check_exploration(epsilon, attempts, optimism, seed, draw_ties)
        super().__init__(mdp, *rates, check_planning_steps(planning_steps, 0), how)


class ActiveADPAgent(Active, active_adp.ActiveADPAgent):
    """Learns a model, and after each move sweeps it `planning_steps` times, with optimism."""

    def __init__(
        self,
        mdp: MDP,
        *,
        gamma: float,
        planning_steps: int = 10,
        epsilon: Rate | None = None,
        attempts: int = 5,
        optimism: float | None = None,
        seed: int = 0,
        draw_ties: bool = True,
    ) -> None:
        optimism = check_optimism(mdp, gamma := check_gamma(gamma), optimism)
        how = check_exploration(epsilon, attempts, optimism, seed, draw_ties)
        if gamma == 1:
            refuse_free_loops(mdp, fates(mdp, moves_of(mdp)))
        super().__init__(mdp, gamma, check_planning_steps(planning_steps, 1), how)
