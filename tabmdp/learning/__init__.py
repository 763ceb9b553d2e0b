"""Learning experiments: run an agent, and measure it against the exact answer."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..arguments import check_progress
from ..backends import choose
from ..pure import MDP, ModelError, Schedule
from ..pure.guards.checks import check_count, check_positive
from ..pure.schedule import Rate
from ..solving import discount
from .curves import Point, Spread, evenly_spaced, log_spaced
from .own_agents import MakeAgent
from .repeating import TrialProgress, repeat
from .results import Learning, Run
from .task import check_options, check_tracked, prepare, starting_anywhere

if TYPE_CHECKING:
    from concurrent.futures import Executor

__all__ = ["Learning", "Point", "Run", "Schedule", "Spread", "learn"]

USUAL_TRIALS = 10_000
MOST_TRIALS, MOST_STEPS = 10**7, 10**9  # in one run, beyond which `until` alone does not go
MOST_RUNS, MOST_PER_DECADE, MOST_CHECKPOINTS = 100_000, 1000, 100_000


def learn(
    mdp: MDP,
    agent: str | MakeAgent = "adp",
    *,
    policy: Sequence[int] | None = None,
    gamma: float | None = None,
    trials: int | None = None,
    seed: int = 0,
    runs: int = 1,
    until: float | None = None,
    exploring_starts: bool = False,
    max_steps: int | None = None,
    learning_rate: Rate | None = None,
    epsilon: Rate | None = None,
    attempts: int | None = None,
    optimism: float | None = None,
    planning_steps: int | None = None,
    track: Iterable[Hashable] = (),
    per_decade: int = 10,
    every: int | None = None,
    backend: str = "auto",
    threads: int | None = None,
    executor: "Executor | None" = None,
    progress: TrialProgress | None = None,
) -> Learning:
    """Run an agent for `trials` trials, once for each of the seeds `seed`, `seed + 1`, ...

    "adp", "td" and "direct" learn the utilities of `policy`, by default the optimal one; "q",
    "sarsa", "dyna-q" and "active-adp" learn the optimal ones by exploring. For an agent of your
    own, pass `make_agent(mdp, seed)`. It is called as `agent(state, reward, step_reward)` for its
    action, and measured by its `q_values` or `utilities`, if it has either.

    The curves have `per_decade` points for each tenfold, or one `every` so many trials, with the
    estimates of the states in `track`. `until` asks after how many trials the error stays within
    it; without `trials`, the runs are then made long enough to tell. Trials that might never end
    are cut off, at `max_steps` or else at a limit that the result reports.
    """
    if not isinstance(mdp, MDP):
        raise ModelError(f"learn needs a model, such as tabmdp.load('4x3'), not {mdp!r:.40}")
    check_progress(progress)
    if executor is not None and not hasattr(executor, "submit"):
        raise ModelError(f"executor must be a concurrent.futures executor, not {executor!r:.40}")
    options = check_options(
        agent,
        policy=policy,
        learning_rate=learning_rate,
        epsilon=epsilon,
        attempts=attempts,
        optimism=optimism,
        planning_steps=planning_steps,
    )
    gamma, backend, seed = discount(mdp, gamma), choose(backend).name, check_count("seed", seed)
    seeds = range(seed, seed + _check_between("runs", runs, MOST_RUNS))
    per_decade = _check_between("per_decade", per_decade, MOST_PER_DECADE)
    length = USUAL_TRIALS if trials is None else check_count("trials", trials, least=1)
    until = None if until is None else check_positive("until", until)
    max_steps = None if max_steps is None else check_count("max_steps", max_steps, least=1)
    threads = None if threads is None else check_count("threads", threads, least=1)
    every = None if every is None else check_count("every", every, least=1)
    if every and until and trials is None:
        raise ModelError("until lengthens the runs tenfold at a time; with every, give trials too")
    if every and length > every * MOST_CHECKPOINTS:
        raise ModelError(f"a curve has at most {MOST_CHECKPOINTS:,} points; make every larger")
    tracked = check_tracked(mdp, track)

    world = starting_anywhere(mdp) if exploring_starts else mdp
    task = prepare(world, agent, options, gamma, max_steps, until, backend, threads, seed)
    task, progress = replace(task, tracked=tracked), progress or (lambda done, total: None)
    while True:
        counts = evenly_spaced(length, every) if every else log_spaced(length, per_decade)
        records = repeat(task, counts, seeds, threads, executor, progress)
        result = Learning(task, records, until, every)
        if result.error is None and (until or tracked):
            raise ModelError("until and track need an agent that has q_values or utilities")
        if trials is not None or (length := _trials_to_tell(result)) <= result.trials:
            return result


def _trials_to_tell(result: Learning) -> int:
    """An error has "stayed" within the bound once the median run has gone on ten times as long.

    Longer runs start afresh. They repeat the shorter ones, which cost little beside them.
    """
    if result.trials_needed is None or not result.too_short:
        return result.trials
    needed = result.trials_needed.median
    wanted = 10 * result.trials if needed == math.inf else max(10 * needed, 2 * result.trials)
    steps_per_trial = max(1, *(run.steps / run.trials for run in result.runs))
    affordable = min(MOST_TRIALS, MOST_STEPS / steps_per_trial)
    return int(min(wanted, affordable)) if affordable >= 2 * result.trials else result.trials


def _check_between(name: str, count: int, most: int) -> int:
    if check_count(name, count, least=1) > most:
        raise ModelError(f"{name} can be at most {most:,}, not {count:,}")
    return int(count)
