"""The agents that choose their own actions."""

import math
from collections.abc import Callable

from ..pure.exploration import Exploration
from ..pure.guards.checks import check_gamma
from ..pure.guards.seen import Seen
from ..pure.model import MDP
from ..pure.schedule import BOOK_RATE, Rate, check_rate
from .agents import NativeAgent, schedule_struct, seen_among
from .binding import Bound, to_list
from .native import Pointer, ffi, lib, run


class ActionValueLearner(NativeAgent):
    """Q(s,a) includes R(s), as in the book, so  U(s) = max_a Q(s,a)."""

    passive = False
    _create: Callable[..., Pointer]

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
        self.gamma, self.alpha = check_gamma(gamma), check_rate("learning_rate", learning_rate)
        exploration, model = Exploration(epsilon, attempts, optimism, seed, draw_ties), Bound(mdp)
        self._values, self._visits = ffi.new("double[]", model.struct.num_rows), model.new("q")
        choosing = {
            "epsilon": schedule_struct(exploration.epsilon),
            "attempts": exploration.attempts,
            "optimism": exploration.optimism,
            "draw_ties": exploration.draw_ties,
            "generator": {"state": exploration.generator.state},
        }
        settings = self.gamma, schedule_struct(self.alpha), ffi.new("tm_exploration *", choosing)
        agent = self._create(model.struct, *settings, self._values, self._visits)
        super().__init__(model, agent)

    @property
    def visits(self) -> list[int]:
        with self._exclusive():
            return to_list(self._visits)

    @property
    def q_values(self) -> list[dict[int, float]]:
        """For each state, the value of each available action."""
        with self._exclusive():
            values = iter(to_list(self._values))
        return [{action: next(values) for action in self.mdp.actions(s)} for s in self.mdp.states]

    @property
    def utilities(self) -> list[float | None]:
        """The best value in each state; None for one that the agent has never seen."""
        return self.seen().utilities_in(self.mdp)

    def seen(self) -> Seen:
        return seen_among(self._model, self._greedy()[0], self._visits)

    @property
    def policy(self) -> list[int]:
        """In each state the first action tied for the best value; 0 where there is none."""
        return to_list(self._greedy()[1])

    def _greedy(self) -> tuple[Pointer, Pointer]:
        utilities, actions = self._model.new("d"), self._model.new("i")
        with self._exclusive() as agent:
            run(lib.tm_best_values, agent, utilities, actions)
        return utilities, actions


class QLearningAgent(ActionValueLearner):
    """Q(s,a) ← Q(s,a) + α(N_sa)·(r + γ·max_a′ Q(s′,a′) − Q(s,a))."""

    _create = staticmethod(lib.tm_new_q_learning)


class SarsaAgent(ActionValueLearner):
    """Q(s,a) ← Q(s,a) + α(N_sa)·(r + γ·Q(s′,a′) − Q(s,a)),  for the a′ that it really takes."""

    _create = staticmethod(lib.tm_new_sarsa)
