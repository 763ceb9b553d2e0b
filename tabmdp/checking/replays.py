"""What a right agent learns from the percepts that the student's had, and from its actions.

Each replay drives the agent of `pure`, and can commit a known fault, to see if that fits.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..pure import PassiveADPAgent, PassiveTDAgent, QLearningAgent
from ..pure.guards.stalls import SweepWatch
from ..pure.policy_evaluation import policy_evaluation
from ..pure.schedule import BOOK_RATE
from .arithmetic import is_close, number, term, worked_backup
from .printed import Cell
from .specimens import World

EPSILON = 1e-6  # of ADP's evaluations
SLACK = 1e-4  # covers that, and tables kept in floats

Fault = Literal[
    "no gamma",
    "current reward",
    "never set",
    "never cleared",
    "left alone",  # at a terminal the previous move is neither forgotten nor replaced
    "terminal unstored",
    "no first guess",
    "whole rate",
    None,
]


class Experiment(NamedTuple):
    """One run of an agent's main."""

    world: World
    gamma: float
    trials: int
    policy: Sequence[int]  # of a passive agent
    reward: int  # R⁺ and N_e of Q-learning
    attempts: int


class Move(NamedTuple):
    state: int
    action: int
    reward: float


class Replay:
    width = 1  # cells for each state

    def __init__(self, experiment: Experiment, steps: Sequence[tuple[int, int]], fault: Fault):
        self.experiment, self.mdp, self.fault = experiment, experiment.world.mdp, fault
        self.gamma = 1.0 if fault == "no gamma" else experiment.gamma
        self.wrong_action: int | None = None  # the first step that has one
        self.begin()

        previous: Move | None = None
        self.state, self.previous = 0, previous  # of the last step
        for step, (state, action) in enumerate(steps):
            reward, is_over = self.mdp.reward(state), self.mdp.is_terminal(state)
            if previous and fault == "current reward":
                previous = previous._replace(reward=reward)
            self.state, self.previous = state, previous
            self.learn(state, reward, previous)
            if not is_over and self.wrong_action is None and action not in self.right_actions():
                self.wrong_action = step
            if fault == "never set" or (is_over and fault not in ("never cleared", "left alone")):
                previous = None
            elif not is_over or fault == "never cleared":
                previous = Move(state, action, reward)

    def begin(self) -> None:
        raise NotImplementedError

    def learn(self, state: int, reward: float, previous: Move | None) -> None:
        raise NotImplementedError

    def table(self) -> list[Cell]:
        """What main should print."""
        raise NotImplementedError

    def worked_update(self) -> list[str]:
        """The last step's arithmetic."""
        raise NotImplementedError

    def right_actions(self) -> list[int]:
        return [self.experiment.policy[self.state]]

    def worked_choice(self) -> list[str]:
        return [f"a passive agent returns policy[{self.state}], which is {self.right_actions()[0]}"]

    def cell_name(self, place: int) -> str:
        return f"U[{place}]"

    def _worked_step(self, name: str, before: float, count: int, future: str, value: float) -> str:
        assert self.previous
        alpha, reward = BOOK_RATE(count), self.previous.reward
        after = before + alpha * (reward + self.gamma * value - before)
        return (
            f"{name} += alpha({count}) * (R({self.previous.state}) + gamma * {future} - {name}): "
            f"{number(before)} + {number(alpha)} * ({number(reward)} + {number(self.gamma)} * "
            f"{term(value)} - {term(before)}) = {number(after)}"
        )


class ADPReplay(Replay):
    """The actions do not depend on the estimates, so one evaluation at the end is enough."""

    def begin(self) -> None:
        self.agent = PassiveADPAgent(self.mdp, self.experiment.policy, gamma=0, epsilon=EPSILON)
        self.model, self.agent.is_finite = self.agent.model, lambda model: False

    def learn(self, state: int, reward: float, previous: Move | None) -> None:
        learns = previous and not self.mdp.is_terminal(previous.state)
        source = previous.state if previous and learns else None
        self.agent.previous = None if source is None else (source, self.agent.policy[source])
        self.agent(state, reward)
        self.model.R[state] = 0.0 if self.fault == "no first guess" else reward

    def utilities(self) -> list[float]:
        zeros, watch = [0.0] * self.mdp.num_states, SweepWatch(EPSILON, self.gamma, strict=False)
        return policy_evaluation(self.agent.policy, self.model, zeros, self.gamma, EPSILON, watch)

    def table(self) -> list[Cell]:
        return [(u,) if s in self.model.R else () for s, u in enumerate(self.utilities())]

    def worked_update(self) -> list[str]:
        state = self.previous.state if self.previous else self.state
        actions, lines = self.model.actions(state), []
        for action in actions:
            tries = self.agent.N_sa[state, action]
            counts = self.agent.N_s_sa[state, action].items()
            shares = (f"P({to}|{state},{action}) = {count}/{tries}" for to, count in counts)
            lines.append("the counts now give " + ", ".join(shares))
        return lines + worked_backup(self.model, state, self.utilities(), actions, self.gamma)[1]


class TDReplay(Replay):
    def begin(self) -> None:
        self.agent = PassiveTDAgent(self.mdp, self.experiment.policy, gamma=self.gamma)

    def learn(self, state: int, reward: float, previous: Move | None) -> None:
        agent = self.agent
        agent.U.setdefault(state, 0.0 if self.fault == "no first guess" else reward)
        self.before = dict(agent.U)
        is_frozen = self.fault == "whole rate" and previous and agent.N_s[previous.state]
        agent.previous = (previous.state, previous.reward) if previous and not is_frozen else None
        agent(state, reward)

    def table(self) -> list[Cell]:
        return [() if utility is None else (utility,) for utility in self.agent.utilities]

    def worked_update(self) -> list[str]:
        state, lines = self.state, []
        if self.agent.N_s[state] == 0 or not self.previous:
            lines.append(f"U[{state}] is {number(self.before[state])}; a new state gets its reward")
        if self.previous:
            source = self.previous.state
            before, count = self.before[source], self.agent.N_s[source]
            name, future = f"U[{source}]", f"U[{state}]"
            lines.append(self._worked_step(name, before, count, future, self.before[state]))
        return lines


class QReplay(Replay):
    def begin(self) -> None:
        _, _, _, _, reward, attempts = self.experiment
        self.agent = QLearningAgent(self.mdp, gamma=self.gamma, attempts=attempts, optimism=reward)
        self.width = self.mdp.num_actions

    def learn(self, state: int, reward: float, previous: Move | None) -> None:
        agent = self.agent
        stored = 0.0 if self.fault == "terminal unstored" else reward
        self.future = stored if self.mdp.is_terminal(state) else max(agent.Q[state].values())
        agent.previous = None
        if previous and previous.action in self.mdp.actions(previous.state):
            self.before = agent.Q[previous.state][previous.action]
            is_frozen = self.fault == "whole rate" and agent.N_sa[previous.state][previous.action]
            agent.previous = None if is_frozen else previous
        agent(state, stored)

    def table(self) -> list[Cell]:
        """A terminal's reward may be kept under any of the actions, or somewhere else."""
        cells: list[Cell] = []
        for state, values in enumerate(self.agent.q_values):
            for action in range(self.width):
                if self.agent.visits[state] and self.mdp.is_terminal(state):
                    cells.append((max(self.agent.Q[state].values()), 0.0))
                else:
                    is_known = self.agent.visits[state] and action in values
                    cells.append((values[action],) if is_known else ())
        return cells

    def worked_update(self) -> list[str]:
        state, lines = self.state, []
        if self.mdp.is_terminal(state):
            lines.append(
                f"state {state} is terminal, so its Q is its reward, {number(self.future)}"
            )
        if not self.previous:
            return [*lines, "the trial has just begun, so there is no move to learn from"]
        source, action, _ = self.previous
        count, name = self.agent.N_sa[source][action], f"Q[{source},{action}]"
        return [*lines, self._worked_step(name, self.before, count, f"max Q[{state}]", self.future)]

    def promises(self) -> dict[int, float]:
        """The exploration function of each action in the last state."""
        values, tries = self.agent.q_values[self.state], self.agent.N_sa[self.state]
        return {a: self.agent.exploration.f(value, tries[a]) for a, value in values.items()}

    def right_actions(self) -> list[int]:
        promises = self.promises()
        return [a for a, f in promises.items() if is_close(f, max(promises.values()), SLACK)]

    def worked_choice(self) -> list[str]:
        values, tries = self.agent.q_values[self.state], self.agent.N_sa[self.state]
        return [
            f"action {a}: f(Q = {number(values[a])}, N = {tries[a]}) = {number(f)}"
            for a, f in self.promises().items()
        ]

    def cell_name(self, place: int) -> str:
        return "Q[{},{}]".format(*divmod(place, self.width))


REPLAYS: dict[str, type[Replay]] = {"adp": ADPReplay, "td": TDReplay, "qlearn": QReplay}
