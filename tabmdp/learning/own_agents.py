"""A user's own agent, seen through the methods that the built-in ones have."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

from ..pure import MDP, ModelError
from ..pure.guards.checks import check_policy
from ..pure.guards.seen import Seen
from ..pure.ties import argmax

MakeAgent = Callable[[MDP, int], Any]  # (the model, a seed) -> a fresh agent

PACKAGE = __name__.partition(".")[0] + "."
Q_NAMES, U_NAMES = ("q_values", "Q"), ("utilities", "U")


def create(make_agent: MakeAgent, mdp: MDP, seed: int) -> Any:
    """A built-in agent, or a subclass of one, comes as it is, and so can run in C."""
    if not _takes(make_agent, 2):
        raise ModelError(
            "learn needs a fresh agent for each run: pass a function or class "
            f"make_agent(mdp, seed), not {make_agent!r:.60}"
        )
    agent = make_agent(mdp, seed)
    if not callable(agent) or not _takes(agent, 3):
        raise ModelError(
            "make_agent must return an agent, to be called as agent(state, reward, step_reward) "
            f"for its action, not {agent!r:.60}"
        )
    if getattr(agent, "gamma", mdp.gamma) != mdp.gamma:
        raise ModelError(
            f"the agent's gamma is {agent.gamma}, but it would be measured at {mdp.gamma}; "
            "give it mdp.gamma, or pass its own to learn"
        )
    return agent if _is_built_in(agent) else OwnAgent(mdp, agent)


def estimates_of(agent: Any, mdp: MDP) -> tuple[list[float | None], Sequence[int] | None]:
    """Any agent's utilities and policy, as they stand."""
    if not _is_built_in(agent):
        agent = OwnAgent(mdp, agent)
        if not agent.has_estimates:
            raise ModelError("the agent has neither q_values nor utilities")
        agent.visits = mdp.are_open()  # nobody has counted, so its whole table is read
    return agent.seen().utilities_in(mdp), agent.policy


def _is_built_in(agent: Any) -> bool:
    return getattr(getattr(type(agent), "seen", None), "__module__", "").startswith(PACKAGE)


def name_of(make_agent: MakeAgent, agent: Any) -> str:
    """The function's name; for a lambda, the agent's."""
    agent = agent.agent if isinstance(agent, OwnAgent) else agent
    names = getattr(make_agent, "__name__", ""), getattr(agent, "__name__", type(agent).__name__)
    return next(filter(str.isidentifier, names), "agent")


class OwnAgent:
    """Counts the visits, and reads whichever tables the agent keeps, without changing them."""

    def __init__(self, mdp: MDP, agent: Any) -> None:
        self.mdp, self.agent, self.visits = mdp, agent, [0] * mdp.num_states
        self.passive = bool(getattr(agent, "passive", False))
        if self.passive and getattr(agent, "policy", None) is None:
            raise ModelError("a passive agent needs a `policy`, whose utilities it is to learn")

    def __call__(self, state: int, reward: float, step_reward: float) -> Any:
        self.visits[state] += 1
        return self.agent(state, reward, step_reward)

    def end_trial(self) -> None:
        if hasattr(self.agent, "end_trial"):
            self.agent.end_trial()

    @property
    def has_estimates(self) -> bool:
        return self._table(Q_NAMES + U_NAMES) is not None

    @property
    def q_values(self) -> list[dict[int, float]] | None:
        table = self._table(Q_NAMES)
        return None if table is None else read_q_values(self.mdp, table)

    def q_in_turn(self) -> Sequence[float] | None:
        """An action that the table lacks is worth 0, as in an agent that starts from zeros."""
        if (known := self.q_values) is None:
            return None
        return [known[s].get(a, 0.0) for s in self.mdp.states for a in self.mdp.actions(s)]

    @property
    def policy(self) -> list[int] | None:
        """Its own, or else the greedy one, where the first of the tied actions wins."""
        mdp, own = self.mdp, getattr(self.agent, "policy", None)
        if own is not None and not callable(own):
            if isinstance(own, Mapping):
                own = [own.get(s, min(mdp.actions(s), default=0)) for s in mdp.states]
            return check_policy(mdp, own)
        if (known := self.q_values) is None:
            return None
        return [min(argmax(known[s]) or mdp.actions(s) or [0]) for s in mdp.states]

    def seen(self) -> Seen:
        """A state without actions is worth its reward, which no table needs to hold."""
        mdp, own = self.mdp, self._table(U_NAMES)
        known = self.q_values if own is None else None

        def estimate(state: int) -> float:
            if not mdp.actions(state):
                return mdp.reward(state)
            if known is not None:
                return max(known[state].values(), default=0.0)
            found = None if own is None else _entry(own, state, "utilities")
            return 0.0 if found is None else _number(found, f"utility of state {state}")

        visits = self.visits
        return Seen.among((estimate(s) if n else 0.0 for s, n in enumerate(visits)), visits)

    def _table(self, names: Sequence[str]) -> Any:
        tables = (getattr(self.agent, name, None) for name in names)
        return next((table for table in tables if hasattr(table, "__getitem__")), None)


def read_q_values(mdp: MDP, table: Any) -> list[dict[int, float]]:
    """From lists, an array or dicts, as `table[state][action]` or `table[state, action]`."""
    by_pair = isinstance(table, Mapping) and isinstance(next(iter(table), None), tuple)
    q_values: list[dict[int, float]] = [{} for _ in mdp.states]
    for state in mdp.states:
        actions = mdp.actions(state)
        row = table if by_pair or not actions else _entry(table, state, "Q-values")
        for action in actions if row is not None else ():
            q = _entry(row, (state, action) if by_pair else action, f"Q-values of state {state}")
            if q is not None:
                q_values[state][action] = _number(q, f"Q-value of state {state}, action {action}")
    return q_values


def _entry(table: Any, key: Any, what: str) -> Any:
    """None if a dict lacks it. A defaultdict gives its default, and does not grow."""
    if isinstance(table, Mapping):
        default = getattr(table, "default_factory", None)
        return table[key] if key in table else default and default()
    try:
        return table[key]
    except (IndexError, TypeError):
        raise ModelError(f"the {what} have no entry {key}") from None


def _number(value: object, what: str) -> float:
    if not isinstance(value, Real) or math.isnan(value):
        raise ModelError(f"the {what} is {value!r:.40}, which is not a number")
    return float(value)


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # compiled code need not tell
        pass
    return True
