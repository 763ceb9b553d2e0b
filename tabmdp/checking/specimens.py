"""The worlds on which code is tested, the smallest first. Each exposes some usual fault."""

import random
from collections.abc import Sequence
from functools import cache, cached_property, partial
from importlib.resources import files

from ..backends import choose
from ..formats.lab import format_mdp
from ..pure import MDP
from ..pure.storage.sources import Table
from ..results.result import Result
from ..solving import evaluate, solve
from ..worlds import BUILT_IN, grid

Choices = dict[int, dict[int, float]]  # of one state: action -> successor -> probability
MAPS = files("tabmdp.worlds")


class World:
    def __init__(self, name: str, mdp: MDP) -> None:
        self.name, self.mdp = name, mdp
        self.is_labs = name in BUILT_IN
        self.deciding = [state for state in mdp.states if mdp.actions(state)]
        self.open = [state for state in mdp.states if not mdp.is_wall(state)]

    @cached_property
    def text(self) -> str:
        """Its `.mdp` file. As in the lab's files, terminals have rows that must be ignored."""
        lines, states = "".join(format_mdp(self.mdp)).split("\n"), self.mdp.num_states
        for state in filter(self.mdp.is_terminal, self.mdp.states):
            lines[3 + state * states + state] = " ".join("1" * self.mdp.num_actions)
        if self.is_labs:  # where they are those of an open cell
            rows, picture = slice(3, 3 + states**2), (MAPS / f"{self.name}.grid").read_text("utf-8")
            opened = grid(picture.replace("+", ".").replace("-", "."))
            lines[rows] = "".join(format_mdp(opened)).split("\n")[rows]
        return "\n".join(lines)

    def policy(self, position: int) -> list[int]:
        """In each state, the action at this position in its list, counting round."""
        lists = (self.mdp.actions(state) or [0] for state in self.mdp.states)
        return [actions[position % len(actions)] for actions in lists]


@cache
def solved(world: World, gamma: float, policy: tuple[int, ...] = ()) -> Result:
    return evaluate(world.mdp, policy, gamma, 1e-9) if policy else solve(world.mdp, gamma, 1e-9)


@cache
def all_worlds() -> list[World]:
    """From each state but a wall, every policy ends a trial, except on the lab's and one."""
    onwards: Choices = {0: {1: 1.0}}
    lingering: Choices = {0: {0: 0.875, 1: 0.125}}
    corridor: list[Choices] = [{0: {4: 1.0}, 1: {s + 1 if s < 3 else 5: 1.0}} for s in range(4)]
    designed = [
        _world("one-step", [onwards, {}], [-1.5, 10.25]),
        # Only the terminal changes in the first sweep.
        _world("free-step", [onwards, {}], [0, 10.25]),
        # Convergence is slow, upwards and then downwards.
        _world("slow-gain", [lingering, {}], [0.75, 2.5]),
        _world("slow-loss", [lingering, {}], [-1.5, -4.25]),
        # Like 16x4's sealed cell, it takes thousands of sweeps at a high gamma.
        _world("endless", [{0: {0: 1.0}}, {}], [-0.75, 2.5]),
        _world("two-ways", [{0: {0: 0.5, 1: 0.5}, 1: {1: 1.0}}, {}], [-1.5, 10.25]),
        # An action is not its position in the list, and the unavailable one would be best.
        _world("no-action-0", [{1: {1: 1.0}, 2: {0: 0.5, 1: 0.5}}, {}], [-1.5, -4.25]),
        _world("only-action-1", [{}, {1: {0: 0.75, 1: 0.25}}], [10.25, -1.5], start=1),
        # The best action depends on gamma.
        _world("now-or-later", [{0: {2: 1.0}, 1: {1: 1.0}}, {0: {3: 1.0}}, {}, {}], [0, 0, 4, 6]),
        # Walking on beats leaving, but policy iteration finds that out one state per round.
        _world("corridor", [*corridor, {}, {}], [-0.25] * 4 + [1.5, 20.5]),
    ]
    generated = [_random_world(seed) for seed in range(6)]
    labs = [World(name, BUILT_IN[name]()) for name in ("4x3", "16x4")]
    return sorted(designed + generated + labs, key=lambda world: world.mdp.num_states)


def small_worlds() -> list[World]:
    return [world for world in all_worlds() if not world.is_labs]


def lab_worlds() -> list[World]:
    return [world for world in all_worlds() if world.is_labs]


def _world(
    name: str, states: Sequence[Choices], rewards: Sequence[float], start: int = 0, wall: int = -1
) -> World:
    rows = ({a: [(p, to, 0.0) for to, p in row.items()] for a, row in c.items()} for c in states)
    actions = 1 + max(action for choices in states for action in choices)
    terminal = [state for state, choices in enumerate(states) if not choices and state != wall]
    build = partial(choose().build_mdp, num_actions=actions, terminal=terminal, start=start)
    return World(name, build(Table.of(rows), rewards=rewards))


def _random_world(seed: int) -> World:
    """Uneven action lists, a tie, two terminals and a wall, in any order. Odd seeds only lose."""
    rng = random.Random(seed)
    wall, *path = rng.sample(range(6 + seed // 2), 6 + seed // 2)  # a trial drifts along the path
    states: list[Choices] = [{} for _ in range(len(path) + 1)]
    for place, state in enumerate(path[:-2]):
        for action in rng.sample(range(3 + seed % 3), rng.randint(1, 3)):
            ahead = rng.choice(path[place + 1 :])
            others = rng.sample([other for other in path if other != ahead], 2)
            chances = rng.sample([0.625, 0.25, 0.125], 3)
            states[state][action] = dict(zip([ahead, *others], chances, strict=True))
    first = states[path[0]]
    first[rng.choice(range(3))] = first[max(first)]
    rewards = [q / 4 for q in rng.sample(range(-24, 0 if seed % 2 else 24), len(states))]
    return _world(f"random-{seed}", states, rewards, start=path[0], wall=wall)
