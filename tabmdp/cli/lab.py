"""The Grinnell lab's programs, with their argument order, standard input and output."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from functools import partial

from ..backends import Backend, choose
from ..files import reading
from ..formats import load
from ..formats.lab import parse_policy
from ..pure import MDP, ModelError, QLearningAgent
from ..pure.simulator import Agent
from . import options

Program = Callable[[MDP, Backend, Namespace], None]

POSITIONALS = {
    "gamma": (float, "the discount, from 0 to 1"),
    "epsilon": (float, "how small a change counts as none"),
    "reward": (float, "what an action is taken to be worth until it has been tried enough"),
    "attempts": (int, "how many tries are enough"),
    "mdpfile": (str, "a model's file, or 4x3 or 16x4"),
    "trials": (int, "how many trials to run"),
}


def program(*positionals: str) -> Callable[[Program], Callable[[ArgumentParser], None]]:
    """Makes a command with these arguments. Its body gets the model loaded."""

    def add_arguments(body: Program, parser: ArgumentParser) -> None:
        add = parser.add_argument
        for name in positionals:
            add(name, type=POSITIONALS[name][0], help=POSITIONALS[name][1])
        if "trials" in positionals:
            add("--seed", type=int, help="draw other numbers than the lab's program")
            add("--max-steps", type=int, help="cut each trial off after so many moves")
        options.add_backend(parser)
        parser.set_defaults(run=lambda args: body(load(args.mdpfile), choose(args.backend), args))

    return lambda body: partial(add_arguments, body)


@program("gamma", "epsilon", "mdpfile")
def value_iteration(mdp: MDP, backend: Backend, given: Namespace) -> None:
    utilities = backend.textbook.value_iteration(mdp, gamma=given.gamma, epsilon=given.epsilon)
    print_utilities(mdp, utilities)


@program("gamma", "epsilon", "mdpfile")
def policy_iteration(mdp: MDP, backend: Backend, given: Namespace) -> None:
    policy = backend.textbook.policy_iteration(mdp, gamma=given.gamma, epsilon=given.epsilon)
    print(*policy, sep="\n")


@program("gamma", "epsilon", "mdpfile", "trials")
def adp(mdp: MDP, backend: Backend, given: Namespace) -> None:
    policy = read_policy(mdp)
    agent = backend.textbook.PassiveADPAgent(mdp, policy, gamma=given.gamma, epsilon=given.epsilon)
    simulate(mdp, agent, given)
    print_utilities(mdp, agent.utilities)


@program("gamma", "mdpfile", "trials")
def td(mdp: MDP, backend: Backend, given: Namespace) -> None:
    agent = backend.textbook.PassiveTDAgent(mdp, read_policy(mdp), gamma=given.gamma)
    simulate(mdp, agent, given)
    print_utilities(mdp, agent.utilities)


@program("gamma", "reward", "attempts", "mdpfile", "trials")
def qlearn(mdp: MDP, backend: Backend, given: Namespace) -> None:
    exploring = {"epsilon": 0, "attempts": given.attempts, "optimism": given.reward}
    agent = backend.textbook.QLearningAgent(mdp, gamma=given.gamma, **exploring, draw_ties=False)
    simulate(mdp, agent, given)
    print_action_values(mdp, agent)


def read_policy(mdp: MDP) -> list[int]:
    if sys.stdin.isatty():
        raise ModelError("the policy comes from standard input: add `< FILE.policy`")
    with reading("-") as text:
        return parse_policy(text, mdp)


def simulate(mdp: MDP, agent: Agent, given: Namespace) -> None:
    seed = "lab" if given.seed is None else given.seed
    run_trials = choose(given.backend).textbook.run_trials
    run_trials(mdp, agent, given.trials, seed, max_steps=given.max_steps)


def print_utilities(mdp: MDP, utilities: Sequence[float | None]) -> None:
    """As the lab does: X for a wall, and 0.000 for a state that was never visited."""
    for state, utility in enumerate(utilities):
        print("X" if mdp.is_wall(state) else f"{0.0 if utility is None else utility:1.3f}")


def print_action_values(mdp: MDP, agent: QLearningAgent) -> None:
    """The lab's three tables. A terminal's row holds its reward; what was never learned is 0."""
    utilities = [utility or 0.0 for utility in agent.utilities]
    print("Q[s,a]")
    for state, values in enumerate(agent.q_values):
        otherwise = utilities[state] if mdp.is_terminal(state) else 0.0
        print("".join(f"{values.get(a, otherwise):1.3f}\t" for a in range(mdp.num_actions)))
    print("\nU[s]")
    for state, utility in enumerate(utilities):
        print("X" if mdp.is_wall(state) else f"{utility:f}")
    print("\npolicy[s]")
    for state, action in enumerate(agent.policy):
        print(action if mdp.actions(state) else "X")
