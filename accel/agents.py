"""Agents that live in C. `run_trials` runs them without a call into Python per step."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..pure.guards.checks import check_percept
from ..pure.guards.seen import Seen
from ..pure.schedule import Schedule
from .binding import Bound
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

    @contextmanager
    def _exclusive(self) -> Iterator[Pointer]:
        if not self._lock.acquire(blocking=False):  # C runs without the GIL, and reallocates
            raise RuntimeError("the agent is in use by another call")
        try:
            yield self._agent
        finally:
            self._lock.release()


def schedule_struct(schedule: Schedule) -> tuple[float, ...]:
    """What cffi takes for a `tm_schedule`."""
    return schedule.first, schedule.scale, schedule.power


def seen_among(model: Bound, estimates: Pointer, visits: Pointer) -> Seen:
    """The twin of `Seen.among`."""
    columns = [model.new(code) for code in "idq"]
    count = run(lib.tm_gather_seen, model.num_states, estimates, visits, *columns)
    return Seen._make(ffi.unpack(column, count) for column in columns).checked()
