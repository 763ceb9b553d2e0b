"""Timing on a noisy machine: the best of several runs, to be quoted as ratios."""

import math
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any


def timed(run: Callable[[], Any], seconds: float = 1.0, most: int = 25) -> tuple[float, Any]:
    """The shortest time of `run`, and its result. Repeats for about `seconds`."""
    best, deadline = math.inf, time.perf_counter() + seconds
    for _ in range(most):
        began = time.perf_counter()
        result = run()
        best = min(best, time.perf_counter() - began)
        if time.perf_counter() > deadline:
            break
    return best, result


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def print_row(cells: Sequence[object], header: bool = False) -> None:
    """One row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print("|---" * len(cells) + "|")


def print_means(ratios: Sequence[float]) -> None:
    mean, geometric = statistics.fmean(ratios), statistics.geometric_mean(ratios)
    print(f"\nMean ratio {mean:.1f}x, geometric mean {geometric:.1f}x, least {min(ratios):.2f}x\n")
