"""The textbook functions: accel against pure, and its ADP against a lab-style C program."""

import math
from functools import partial
from typing import Any

from lab_baseline import lab_adp
from timing import duration, print_row, timed

import tabmdp
from tabmdp import accel, pure, worlds

CAT, MAZE = worlds.cat_and_mouse(side=6), tabmdp.load("16x4")
POLICY = accel.policy_iteration(MAZE, gamma=0.99, epsilon=1e-6)


def value_iteration(backend: Any) -> Any:
    return backend.value_iteration(CAT, gamma=0.95, epsilon=1e-6)


def policy_iteration(backend: Any) -> Any:
    return backend.policy_iteration(CAT, gamma=0.95, epsilon=1e-6)


def adp(backend: Any) -> Any:
    agent = backend.PassiveADPAgent(MAZE, POLICY, gamma=0.99, epsilon=1e-6)
    backend.run_trials(MAZE, agent, 1000, seed="lab")
    return agent.utilities


def main() -> None:
    print_row(["Task", "Against", "Its time", "accel", "Ratio"], header=True)
    for task in (value_iteration, policy_iteration, adp):
        slow, expected = timed(partial(task, pure))
        fast, result = timed(partial(task, accel))
        assert result == expected
        print_row([task.__name__, "pure", duration(slow), duration(fast), f"{slow / fast:.0f}x"])

    slow, _, expected = lab_adp(MAZE, POLICY, 0.99, 1e-6, 1000)
    fast, result = timed(partial(adp, accel))
    assert all(
        u is None or math.isclose(u, e, abs_tol=1e-4) for u, e in zip(result, expected, strict=True)
    )
    print_row(["adp", "lab-style C", duration(slow), duration(fast), f"{slow / fast:.0f}x"])


if __name__ == "__main__":
    main()
