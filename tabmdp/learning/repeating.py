"""The same experiment over many seeds: here, on a pool of threads, or on the caller's executor."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import setitem
from typing import TYPE_CHECKING

from ..solving import cores
from .experiment import Experiment
from .running import Record, run

if TYPE_CHECKING:
    from concurrent.futures import Executor

Progress = Callable[[int, int], object]  # (trials done, trials in all), over all the runs

POLL_SECONDS = 0.1


def repeat(
    experiment: Experiment,
    checkpoints: Sequence[int],
    seeds: Sequence[int],
    threads: int | None,
    executor: "Executor | None",
    progress: Progress,
) -> list[Record]:
    """A run depends on its seed alone, so it makes no difference where it is done."""
    if executor is not None:
        return _distribute(experiment, checkpoints, seeds, executor, progress)
    workers = min(len(seeds), threads or cores())
    if workers > 1 and experiment.backend == "accel":  # pure Python holds the GIL
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(workers) as pool:
            return _distribute(experiment, checkpoints, seeds, pool, progress)

    def report(earlier_runs: int, trials: int) -> None:
        progress(earlier_runs * checkpoints[-1] + trials, len(seeds) * checkpoints[-1])

    return [
        run(experiment, checkpoints, seed, bytearray(1), partial(report, index))
        for index, seed in enumerate(seeds)
    ]


def _distribute(
    experiment: Experiment,
    checkpoints: Sequence[int],
    seeds: Sequence[int],
    executor: "Executor",
    progress: Progress,
) -> list[Record]:
    """Threads share `stop` and `done`. Another process has copies, and counts once it finishes."""
    from concurrent.futures import FIRST_EXCEPTION, wait

    stop, trials = bytearray(1), checkpoints[-1]
    done = {}  # for each future, a cell with its trials so far
    try:
        for seed in seeds:
            report = partial(setitem, cell := [0], 0)
            done[executor.submit(run, experiment, checkpoints, seed, stop, report)] = cell
        pending = set(done)
        while pending:
            finished, pending = wait(pending, POLL_SECONDS, FIRST_EXCEPTION)
            for future in finished:
                future.result()  # a failure ends the others now
                done[future][0] = trials
            progress(sum(cell[0] for cell in done.values()), len(seeds) * trials)
        return [future.result() for future in done]
    finally:
        stop[0] = 1
        for future in done:
            future.cancel()
