"""Learning, per step: `learn` against a lab-style C program, pure Python and bettermdptools.

Name sections to run only those: adp, agents, memory.
"""

import ctypes
import sys
from functools import partial
from typing import Any

import gymnasium
from lab_baseline import lab_adp
from timing import print_row, timed

import tabmdp
from tabmdp import accel, pure, worlds
from tabmdp.learning import learn
from tabmdp.learning.task import starting_anywhere

HEADER = ["Task", "Against", "Its step", "Our step", "Ratio"]


def compare(task: str, against: str, slow: float, fast: float) -> None:
    print_row(
        [task, against, f"{slow * 1e9:,.0f} ns", f"{fast * 1e9:.1f} ns", f"{slow / fast:,.0f}x"]
    )


def learn_step(mdp: tabmdp.MDP, agent: str, trials: int, **settings: Any) -> float:
    """Everything counts: the exact solution, the trials, and every checkpoint."""
    seconds, result = timed(partial(learn, mdp, agent, trials=trials, **settings))
    return seconds / result.steps


def adp() -> None:
    print_row(HEADER, header=True)
    for name, lab_trials in (("4x3", 10_000), ("16x4", 300)):
        mdp = tabmdp.load(name)
        fast = learn_step(mdp, "adp", 10**6, gamma=0.99)
        for epsilon in (1e-6, 1e-9):
            lab = lab_adp(mdp, tabmdp.solve(mdp, 0.99).policy, 0.99, epsilon, lab_trials)
            against = f"lab-style C, ε = {epsilon:g}"
            compare(f"`learn`, adp, {name}", against, lab.seconds / lab.moves, fast)


def agents() -> None:
    environment = gymnasium.make("FrozenLake-v1")
    lake = tabmdp.from_gymnasium(environment)
    policy = tabmdp.solve(lake, 0.99).policy

    def step(backend: Any, name: str, trials: int, *inputs: object) -> float:
        def run() -> Any:
            return backend.run_trials(
                lake, getattr(backend, name)(lake, *inputs, gamma=0.99), trials
            )

        seconds, moves = timed(run)
        return seconds / moves

    print_row(HEADER, header=True)
    for name in ("PassiveTDAgent", "DirectEstimationAgent", "QLearningAgent", "SarsaAgent"):
        inputs = [] if name in ("QLearningAgent", "SarsaAgent") else [policy]
        slow, fast = step(pure, name, 2000, *inputs), step(accel, name, 10**5, *inputs)
        compare(f"`{name}`, FrozenLake", "pure", slow, fast)
    if peer := bettermdptools_step(environment):
        for agent in ("td", "q"):
            fast = learn_step(lake, agent, 10**5, gamma=0.99)
            compare(f"`learn`, {agent}, FrozenLake", "bettermdptools' Q-learning", peer, fast)


def bettermdptools_step(environment: Any) -> float | None:
    try:
        from bettermdptools.algorithms.rl import RL
    except ImportError:
        print("To compare with it: pip install bettermdptools", file=sys.stderr)
        return None
    counted = gymnasium.wrappers.RecordEpisodeStatistics(environment, buffer_length=2000)
    RL(counted).q_learning(n_episodes=2000, seed=0)  # once to count its steps, and then bare
    seconds, _ = timed(lambda: RL(environment).q_learning(n_episodes=2000, seed=0))
    return seconds / sum(counted.length_queue)


def memory() -> None:
    """ADP on a million states, in trials of 20 steps that begin anywhere."""
    mdp = starting_anywhere(worlds.grid(("." * 999 + "+\n") * 1000))
    rightwards, done = [3] * mdp.num_states, 0
    counter = accel.TransitionCounter(mdp, rightwards)
    simulator, grown = accel.Simulator(mdp, counter, max_steps=20), 0
    print_row(["Trials", "States seen", "Transitions seen", "Memory of the counts"], header=True)
    for trials in (100, 1000, 10**4, 10**5, 10**6):
        before = allocated_bytes()
        simulator.run(trials - done)
        grown, done, tally = grown + allocated_bytes() - before, trials, counter.tally()
        counts = [f"{count:,}" for count in (trials, len(tally.states), len(tally.successors))]
        print_row([*counts, f"{grown / 1e6:.1f} MB"])


class MallocInfo(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def allocated_bytes() -> int:
    """What C's malloc has handed out, from its heap or in blocks of their own. Needs glibc."""
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    counts = mallinfo().counts
    return counts[7] + counts[4]


if __name__ == "__main__":
    for section in (adp, agents, memory):
        if section.__name__ in sys.argv or len(sys.argv) == 1:
            section()
            print()
