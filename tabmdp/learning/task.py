"""What all the runs of an experiment share: the world, the agent's settings, and the truth."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, NamedTuple

from ..backends import choose
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_state
from ..pure.guards.trials import adversary_utilities
from ..results.named import numbering, unknown_state
from ..solving import evaluate, solve
from . import own_agents
from .own_agents import MakeAgent


class Kind(NamedTuple):
    name: str  # of the class, in either backend
    options: tuple[str, ...]

    @property
    def passive(self) -> bool:
        return "policy" in self.options


ACTIVE_OPTIONS = ("learning_rate", "epsilon", "attempts", "optimism")
AGENTS = {
    "adp": Kind("TransitionCounter", ("policy",)),
    "td": Kind("PassiveTDAgent", ("policy", "learning_rate")),
    "direct": Kind("DirectEstimationAgent", ("policy", "learning_rate")),
    "q": Kind("QLearningAgent", ACTIVE_OPTIONS),
    "sarsa": Kind("SarsaAgent", ACTIVE_OPTIONS),
    "dyna-q": Kind("DynaQAgent", (*ACTIVE_OPTIONS, "planning_steps")),
    "active-adp": Kind("ActiveADPAgent", ("epsilon", "attempts", "optimism", "planning_steps")),
}


@dataclass(frozen=True, eq=False)
class Task:
    """It pickles, so that a run can be sent to another process or machine."""

    mdp: MDP
    agent: str  # its name
    gamma: float
    backend: str
    max_steps: int | None
    tolerance: float | None  # of `exact`, and of every other evaluation on the curve
    options: Mapping[str, Any] = field(repr=False)  # the agent's, with a passive one's policy
    exact: list[float] = field(repr=False)
    adversary: list[float] = field(repr=False)  # what it minimises; empty if there is none
    make_agent: MakeAgent | None = None  # for a user's own
    tracked: Mapping[Hashable, int] = field(default_factory=dict)  # states, as the user gave them

    def new_agent(self, seed: int) -> Any:
        if self.make_agent is not None:
            return own_agents.create(self.make_agent, self.mdp, seed)
        kind = AGENTS[self.agent]
        discount = {} if self.agent == "adp" else {"gamma": self.gamma}
        seeding = {} if kind.passive else {"seed": seed}
        create = getattr(choose(self.backend).textbook, kind.name)
        return create(self.mdp, **self.options, **discount, **seeding)

    def simulator(
        self, agent: Any, seed: int, max_steps: int | None, stop: bytearray | None = None
    ) -> Any:
        create, aims = choose(self.backend).textbook.Simulator, self.adversary or None
        return create(
            self.mdp, agent, seed, max_steps=max_steps, adversary_utilities=aims, stop=stop
        )


def prepare(
    mdp: MDP,
    agent: str | MakeAgent,
    options: dict[str, Any],
    gamma: float,
    max_steps: int | None,
    until: float | None,
    backend: str,
    threads: int | None,
    seed: int = 0,
) -> Task:
    """Find the truth that the agent should reach, and how the world will treat it."""
    textbook, tolerance = choose(backend).textbook, _tolerance(mdp, until)
    if isinstance(agent, str):
        name, make_agent, passive = agent, None, AGENTS[agent].passive
    else:  # one is made just to see what kind it is
        sample = own_agents.create(agent, mdp := replace(mdp, gamma=gamma), seed)
        name, make_agent, passive = own_agents.name_of(agent, sample), agent, sample.passive
        options = {"policy": sample.policy} if passive else {}
    if "policy" in options:
        truth = evaluate(mdp, options["policy"], gamma, tolerance, backend, threads)
    else:
        truth = solve(mdp, gamma, tolerance, backend, threads)
    policy = truth.policy if passive else None
    options = options if policy is None else options | {"policy": policy}

    # Not `truth`: its last digits depend on the backend, and would break the adversary's ties.
    adversary: list[float] = []
    if mdp.has_adversary:
        adversary = adversary_utilities(
            mdp, policy, gamma, textbook.policy_evaluation, textbook.policy_iteration
        )
    if max_steps is None and not textbook.trials_can_end(mdp, policy, adversary):
        max_steps = _horizon(gamma)
    settings = gamma, backend, max_steps, tolerance, options
    return Task(mdp, name, *settings, truth.utilities, adversary, make_agent)


def check_options(agent: str | MakeAgent, **given: Any) -> dict[str, Any]:
    """The options that were given, if the agent has a use for each."""
    options = {name: value for name, value in given.items() if value is not None}
    if callable(agent):
        if options:
            raise ModelError(f"{min(options)} is for the built-in agents; set yours in make_agent")
        return options
    if not isinstance(agent, str) or agent not in AGENTS:
        raise ModelError(
            f"agent must be one of {', '.join(AGENTS)}, or make_agent(mdp, seed), not {agent!r}"
        )
    for name in options:
        if name not in AGENTS[agent].options:
            takers = ", ".join(other for other, kind in AGENTS.items() if name in kind.options)
            raise ModelError(f"the {agent} agent takes no {name}; that is for {takers}")
    if "optimism" in options and not options.get("attempts", agent == "active-adp"):
        raise ModelError("optimism lasts until an action has had its attempts; give attempts too")
    return options


def check_tracked(mdp: MDP, states: Iterable[Hashable]) -> dict[Hashable, int]:
    """Each state's number. It is given by name, or by number unless the names are numbers too."""
    if isinstance(states, str) or not isinstance(states, Iterable):
        raise ModelError(f"track must be a list of states, not {states!r:.40}")
    states, tracked = list(states), {}
    numbers = numbering(mdp.state_names or ()) if states else {}
    for state in states:
        if isinstance(state, Hashable) and state in numbers:
            tracked[state] = numbers[state]
        elif not numbers or (isinstance(state, Integral) and not _any_number(numbers)):
            tracked[state] = check_state(mdp, state)
        else:
            raise unknown_state(mdp, state)
        if mdp.is_wall(tracked[state]):
            raise ModelError(f"{mdp.names.state(tracked[state])} is a wall, and has no utility")
    return tracked


def _any_number(names: Iterable[Hashable]) -> bool:
    return any(isinstance(name, Integral) for name in names)


def starting_anywhere(mdp: MDP) -> MDP:
    """The same world, where a trial is as likely to begin in one state as in another."""
    is_open = mdp.are_open()
    share = 1 / sum(is_open)
    return replace(mdp, start=tuple([share if possible else 0.0 for possible in is_open]))


def _tolerance(mdp: MDP, until: float | None) -> float | None:
    """The solver's default, unless the rewards or the error sought are too small for it."""
    needed = min(1e-6 * (mdp.rows.largest_reward or 1.0), (until or math.inf) / 100)
    return needed if needed < 1e-6 else None


def _horizon(gamma: float) -> int:
    """Where to cut trials that might never end: once γ^steps is under 1%, within reason."""
    return 1000 if gamma >= 0.995 else max(100, round(5 / (1 - gamma)))
