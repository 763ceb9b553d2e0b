"""Agents that live in C. `run_trials` runs them without a call into Python per step."""

import math
import threading
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..pure.exploration import Exploration
from ..pure.guards.checks import check_epsilon, check_gamma, check_percept
from ..pure.guards.counting import TALLY_CODES, Tally
from ..pure.guards.planners import check_optimism, check_planning_steps, refuse_free_loops
from ..pure.guards.rates import check_exploration, check_rate
from ..pure.guards.seen import Seen
from ..pure.learned_model import LearnedModel
from ..pure.model import MDP
from ..pure.schedule import AVERAGING, BOOK_RATE, Rate
from ..pure.storage.drawing import Drawable
from .binding import Bound, pointer, to_list
from .native import Pointer, ffi, lib, run
from .rates import schedule_fields


class NativeAgent:
    """Owns a `tm_agent` with these fields, and lets one call at a time use it."""

    _kind: Pointer

    def __init__(self, model: Bound, **fields: Any) -> None:
        self.mdp, self._model, self._lock = model.mdp, model, threading.Lock()
        self._fields = fields | {"world": model.struct, "visits": model.new("q"), "s": -1}
        self._agent = ffi.gc(ffi.new("tm_agent *", self._fields), _free)

    def __call__(self, state: int, reward: float, step_reward: float = 0.0) -> int:
        """Learn from a percept, and act. `reward` is R(state); the move here paid `step_reward`."""
        percept = check_percept(self._model.mdp, state, reward, step_reward)
        if not percept[0] < self._model.num_states:
            raise IndexError(state)
        with self._exclusive() as agent:
            return int(run(self._kind.act, agent, *percept))

    def end_trial(self) -> None:
        """A trial was cut off: the next one's start is not the outcome of its last move."""
        with self._exclusive() as agent:
            run(self._kind.end_trial, agent)

    @contextmanager
    def _exclusive(self) -> Iterator[Pointer]:
        if not self._lock.acquire(blocking=False):  # C runs without the GIL, and reallocates
            raise RuntimeError("the agent is in use by another call")
        try:
            yield self._agent
        finally:
            self._lock.release()


def _free(agent: Pointer) -> None:
    lib.tm_release(ffi.addressof(agent, "memory"), ffi.NULL)


class Estimating(NativeAgent, Drawable):
    @property
    def visits(self) -> list[int]:
        with self._exclusive():
            return to_list(self._fields["visits"])

    @property
    def utilities(self) -> list[float | None]:
        """The estimate for each state; None for one that the agent has never seen."""
        return self.seen().utilities_in(self.mdp)

    def seen(self) -> Seen:
        columns = [self._model.new(code) for code in "idq"]
        with self._exclusive() as agent:
            count = run(lib.tm_gather_seen, agent, "U" not in self._fields, *columns)
        return Seen._make(ffi.unpack(column, count) for column in columns).checked()


class Passive(NativeAgent):
    passive = True

    def __init__(self, model: Bound, policy: Sequence[int], **fields: Any) -> None:
        self.policy = tuple(model.actions(model.policy(policy)))
        super().__init__(model, pi=model.new("i", self.policy), **fields)


class PassiveADPAgent(Passive, Estimating):
    """Follows a fixed policy, counts what happens, and evaluates the policy on its `model`."""

    _kind = lib.tm_passive_adp

    def __init__(self, mdp: MDP, policy: Sequence[int], *, gamma: float, epsilon: float) -> None:
        self.gamma, self.epsilon = check_gamma(gamma), check_epsilon(mdp, epsilon)
        super().__init__(Bound(mdp), policy, gamma=self.gamma, epsilon=self.epsilon)

    @property
    def model(self) -> LearnedModel:
        """A copy of what it has learned so far."""
        model = LearnedModel(self.mdp.states)
        with self._exclusive() as agent:
            learned = ffi.cast("tm_learned_model *", agent.grown)
            for place in range(learned.mdp.num_states if learned else 0):
                state, row = learned.states[place], learned.pi[place]
                model.R[state], action = learned.R[place], self.policy[state]
                if row >= 0:
                    entries = range(learned.first_entry[place], learned.first_entry[place + 1])
                    ahead = {learned.states[learned.successors[i]]: learned.P[i] for i in entries}
                    model.P[state][action], model.r[state, action] = ahead, learned.r[row]
        return model


class TransitionCounter(Passive):
    """Follows a fixed policy, and only counts what happens."""

    _kind = lib.tm_counter

    def __init__(self, mdp: MDP, policy: Sequence[int]) -> None:
        super().__init__(Bound(mdp), policy)

    def tally(self) -> Tally:
        with self._exclusive() as agent:
            found = ffi.new("tm_tally *")
            lib.tm_size_tally(agent, found)
            sizes = [found.num_places] * 4 + [found.num_places + 1] + [found.num_entries] * 3
            codes = TALLY_CODES.values()
            arrays = [array(code, [0]) * size for code, size in zip(codes, sizes, strict=True)]
            for name, values in zip(Tally._fields, arrays, strict=True):
                setattr(found, name, pointer(values, values.typecode))
            run(lib.tm_fill_tally, agent, found)
        return Tally._make(arrays)


class Averaging(Passive, Estimating):
    def __init__(self, mdp: MDP, policy: Sequence[int], gamma: float, learning_rate: Rate) -> None:
        self.gamma, self.alpha = check_gamma(gamma), check_rate("learning_rate", learning_rate)
        model = Bound(mdp)
        tables = {"U": model.new("d"), "N_s": model.new("q")}
        alpha = schedule_fields(self.alpha)
        super().__init__(model, policy, gamma=self.gamma, alpha=alpha, **tables)


class PassiveTDAgent(Averaging):
    """After each move:  U(s) ← U(s) + α(N_s)·(r + γ·U(s′) − U(s))."""

    _kind = lib.tm_passive_td

    def __init__(
        self, mdp: MDP, policy: Sequence[int], *, gamma: float, learning_rate: Rate = BOOK_RATE
    ) -> None:
        super().__init__(mdp, policy, gamma, learning_rate)


class DirectEstimationAgent(Averaging):
    """A state's utility is the mean, over its visits, of the reward that was still to come."""

    _kind = lib.tm_direct_estimation

    def __init__(
        self, mdp: MDP, policy: Sequence[int], *, gamma: float, learning_rate: Rate = AVERAGING
    ) -> None:
        super().__init__(mdp, policy, gamma, learning_rate)


class Active(Estimating):
    """Q(s,a) includes R(s), as in the book, so  U(s) = max_a Q(s,a)."""

    passive = False

    def __init__(self, mdp: MDP, gamma: float, how: Exploration, **fields: Any) -> None:
        self.gamma, model = gamma, Bound(mdp)
        generator, rows = {"state": how.generator.state}, model.struct.num_rows
        epsilon = schedule_fields(how.epsilon)
        super().__init__(
            model,
            **fields,
            gamma=gamma,
            exploration=(how.R_plus, how.N_e, epsilon, generator, how.draw_ties),
            U=model.new("d"),
            Q=ffi.new("double[]", rows),
            N_sa=ffi.new("int64_t[]", rows),
        )

    @property
    def q_values(self) -> list[dict[int, float]]:
        """For each state, the value of each available action."""
        values = iter(self.q_in_turn())
        return [{action: next(values) for action in self.mdp.actions(s)} for s in self.mdp.states]

    @property
    def policy(self) -> list[int]:
        """In each state the first action tied for the best value; 0 where there is none."""
        return to_list(self._best_values())

    def q_in_turn(self) -> Sequence[float]:
        """A copy of `q_values` in one flat list."""
        with self._exclusive():
            return array("d", ffi.buffer(self._fields["Q"])[:])

    def seen(self) -> Seen:
        self._best_values()
        return super().seen()

    def _best_values(self) -> Pointer:
        policy = self._model.new("i")
        with self._exclusive() as agent:
            run(lib.tm_best_values, agent, policy)
        return policy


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
        gamma, self.alpha = check_gamma(gamma), check_rate("learning_rate", learning_rate)
        how = check_exploration(epsilon, attempts, optimism, seed, draw_ties)
        super().__init__(mdp, gamma, how, alpha=schedule_fields(self.alpha))


class QLearningAgent(ModelFree):
    """Q(s,a) ← Q(s,a) + α(N_sa)·(r + γ·max_a′ Q(s′,a′) − Q(s,a))."""

    _kind = lib.tm_q_learning


class SarsaAgent(ModelFree):
    """Q(s,a) ← Q(s,a) + α(N_sa)·(r + γ·Q(s′,a′) − Q(s,a)),  for the a′ that it really takes."""

    _kind = lib.tm_sarsa


class DynaQAgent(Active):
    """Q-learning from each real move, and then from `planning_steps` imagined ones."""

    _kind = lib.tm_dyna_q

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
        gamma, self.alpha = check_gamma(gamma), check_rate("learning_rate", learning_rate)
        how = check_exploration(epsilon, attempts, optimism, seed, draw_ties)
        steps = check_planning_steps(planning_steps, 0)
        super().__init__(mdp, gamma, how, alpha=schedule_fields(self.alpha), planning_steps=steps)


class ActiveADPAgent(Active):
    """Learns a model, and after each move sweeps it `planning_steps` times, with optimism."""

    _kind = lib.tm_active_adp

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
            refuse_free_loops(mdp, Bound(mdp).fates())
        super().__init__(mdp, gamma, how, planning_steps=check_planning_steps(planning_steps, 1))
