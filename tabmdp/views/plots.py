"""Learning and convergence curves, through matplotlib."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any, cast

from ..extras import require
from ..files import FilePath, as_path, blaming, check_writable, replacing
from ..learning import Learning
from ..learning.curves import gaps
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_epsilon
from ..solving import solve
from . import histories
from .scenes import label

FORMATS = (".png", ".svg", ".pdf")
COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000"  # Okabe and Ito's
DASHES = "-", "--", "-.", ":"  # for print in grey
MEASURES = {
    "error": "largest error over the states seen",
    "rms_error": "RMS error over the states seen",
    "loss": "loss of the greedy policy",
}


def check_plot(path: FilePath | None) -> None:
    """Raise now what would stop a plot later."""
    if path is not None:
        if as_path(path).suffix.lower() not in FORMATS:
            raise ModelError(f"{path}: a plot's suffix must be .png, .svg or .pdf")
        check_writable(path)
    require("matplotlib.figure", "plotting")


def plot_learning(
    results: Learning | Sequence[Learning] | Mapping[str, Learning],
    path: FilePath | None = None,
    *,
    title: str | None = None,
) -> Any:
    """Each result's median over its runs, in a band from 10% to 90%. Returns the `Figure`."""
    named = _named(results)
    check_plot(path)
    measures = [m for m in MEASURES if any(m in result.measures for _, result in named)]
    figure, panels = _figure(len(measures), title)
    for panel, measure in zip(panels, measures, strict=True):
        for (name, result), colour, dashes in zip(
            named, cycle(COLOURS), cycle(DASHES), strict=False
        ):
            if measure in result.measures:
                low, median, high = map(_finite, zip(*result.band(measure), strict=True))
                runs = f", median of {len(result.runs):,} runs" if len(result.runs) > 1 else ""
                panel.plot(
                    result.checkpoints, median, label=_plain(name) + runs, c=colour, ls=dashes
                )
                panel.fill_between(
                    result.checkpoints, low, high, color=colour, alpha=0.18, linewidth=0
                )
        panel.set_xscale("log")
        _finish(panel, "trials", MEASURES[measure])
    for until in {result.until for _, result in named} - {None}:
        panels[0].axhline(until, color="grey", linewidth=0.8)
    panels[0].legend(frameon=False, fontsize="small")
    return _saved(figure, path)


def plot_convergence(
    mdp: MDP,
    path: FilePath | None = None,
    *,
    gamma: float | None = None,
    epsilon: float | None = None,
    seed: int = 0,
    title: str | None = None,
    backend: str = "auto",
) -> Any:
    """The true error of the textbook's two methods, and `solve`'s bound. Returns the `Figure`."""
    check_plot(path)
    bounds: dict[int, float] = {}
    solved = solve(mdp, gamma, backend=backend, progress=bounds.__setitem__)
    epsilon = histories.usual_epsilon(mdp) if epsilon is None else check_epsilon(mdp, epsilon)
    textbook = [
        ("value iteration", "sweep", partial(histories.value_iteration, solved, epsilon)),
        ("policy iteration", "round", partial(histories.policy_iteration, solved, epsilon, seed)),
    ]
    figure, panels = _figure(3, title)
    errors: dict[int, float] = {}

    def record(step: histories.Step) -> None:
        values = cast(Sequence[float], step.values)  # only a learner's have holes
        errors[step.number] = max(map(abs, gaps(values, solved.utilities)))

    for panel, (name, unit, run) in zip(panels, textbook, strict=False):
        errors.clear()
        try:
            run(record)
        except ModelError:
            name += " (cut short)" if errors else " (not recorded)"
        _convergence(panel, errors, name, unit, "largest error")
    proved = {number: max(bound, solved.error_bound) for number, bound in bounds.items()}
    _convergence(panels[-1], proved, "solve", "round", "bound on the error")
    return _saved(figure, path)


def _convergence(panel: Any, curve: dict[int, float], name: str, unit: str, measure: str) -> None:
    marker = "o" if len(curve) <= 40 else ""
    panel.plot(list(curve), _finite(curve.values()), color=COLOURS[0], marker=marker, markersize=4)
    panel.set_title(name, fontsize="medium")
    panel.locator_params(axis="x", integer=True)
    _finish(panel, unit, measure)


def _named(results: Any) -> list[tuple[str, Learning]]:
    if not isinstance(results, Mapping):
        results = list(results) if isinstance(results, Iterable) else [results]
    values: list[Any] = list(results.values() if isinstance(results, Mapping) else results)
    if not values or not all(isinstance(value, Learning) for value in values):
        raise ModelError("plot_learning takes what learn returns, or a list or dict of such")
    names = results if isinstance(results, Mapping) else [value.agent for value in values]
    return list(zip(names, values, strict=True))


def _figure(panels: int, title: str | None) -> tuple[Any, list[Any]]:
    """Not through pyplot, which would keep the figure and might open a window."""
    create = require("matplotlib.figure", "plotting").Figure
    figure = create(figsize=(4.4 * panels, 3.8), layout="constrained")
    if title is not None:
        figure.suptitle(_plain(title))
    return figure, list(figure.subplots(1, panels, squeeze=False)[0])


def _finish(panel: Any, across: str, upward: str) -> None:
    """A logarithmic axis has no 0, which exact answers reach; it then turns linear near 0."""
    heights = [height for line in panel.lines for height in line.get_ydata()]
    if positive := [height for height in heights if height > 0]:
        if 0 in heights:
            least = max(min(positive), 1e-6 * max(positive))
            panel.set_yscale("symlog", linthresh=10 ** math.floor(math.log10(least)))
            panel.set_ylim(-least / 20, 2 * max(positive))
        else:
            panel.set_yscale("log")
    panel.set(xlabel=across, ylabel=upward)
    panel.grid(alpha=0.3)
    panel.spines[["top", "right"]].set_visible(False)


def _finite(values: Iterable[float]) -> list[float]:
    """An infinite error leaves a gap in the line."""
    return [value if math.isfinite(value) else math.nan for value in values]


def _plain(name: str) -> str:
    return label(name).replace("$", r"\$")  # matplotlib would read $...$ as mathematics


def _saved(figure: Any, path: FilePath | None) -> Any:
    if path is not None:
        with blaming(path), replacing(Path(path)) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=150)
    return figure
