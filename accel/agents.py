"""Agents that live in C. `run_trials` runs them without a call into Python per step."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import isnan

from ..pure.checks import check_epsilon, check_gamma, check_percept
from ..pure.model import MDP
from .binding import Bound, to_list
from .native import Pointer, ffi, lib, run


class NativeAgent:
    """Owns a `tm_agent`, and lets one call at a time use it."""

    def __init__(self, model: Bound, agent: Pointer, *borrowed: object) -> None:
        if agent == ffi.NULL:
            raise MemoryError
        self.mdp = model.mdp
        self._model, self._borrowed = model, borrowed  # C points into both
        self._agent, self._lock = ffi.gc(agent, agent.destroy), threading.Lock()

    def __call__(self, state: int, reward: float, step_reward: float = 0.0) -> int:
        """Learn from a percept, and act. `reward` is R(state); the move here paid `step_reward`."""
        percept = check_percept(self._model.mdp, state, reward, step_reward)
        if not percept[0] < self._model.num_states:
            raise IndexError(state)
        with self._exclusive() as agent:
            return int(run(agent.act, agent, *percept))

    def end_trial(self) -> None:
        """Forget the last move, so that the next trial's start is not taken for its outcome."""
        with self._exclusive() as agent:
            agent.end_trial(agent)

    def _estimates(self, export: Callable[[Pointer, Pointer], None]) -> list[float | None]:
        """What a C function writes for each state, with None for its NaN."""
        values = self._model.new("d")
        with self._exclusive() as agent:
            export(agent, values)
        return [None if isnan(value) else value for value in to_list(values)]

    @contextmanager
    def _exclusive(self) -> Iterator[Pointer]:
        if not self._lock.acquire(blocking=False):  # C runs without the GIL, and reallocates
            raise RuntimeError("the agent is in use by another call")
        try:
            yield self._agent
        finally:
            self._lock.release()


class PassiveADPAgent(NativeAgent):
    """Follows a fixed policy, counts what happens, and evaluates the policy on those counts."""

    passive = True

    def __init__(self, mdp: MDP, policy: Sequence[int], *, gamma: float, epsilon: float) -> None:
        self.gamma, self.epsilon = check_gamma(gamma), check_epsilon(mdp, epsilon)
        model = Bound(mdp)
        actions = model.policy(policy)
        self.policy = tuple(model.actions(actions))
        agent = lib.tm_new_passive_adp(
            model.num_states, model.struct.terminal, actions, self.gamma, self.epsilon
        )
        super().__init__(model, agent, actions)

    @property
    def utilities(self) -> list[float | None]:
        """The estimate for each state; None for one that the agent has never seen."""
        return self._estimates(lib.tm_passive_adp_utilities)
