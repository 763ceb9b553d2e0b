"""Learning and convergence curves, through matplotlib."""

import io
import math
from bisect import bisect_left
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
from .shapes import COLOURS

FORMATS = (".png", ".svg", ".pdf")
DASHES = "-", "--", "-.", ":"  # for print in grey
MEASURES = {
    "error": "largest error over the states seen",
    "rms_error": "RMS error over the states seen",
    "loss": "loss of the greedy policy",
    "reward": "reward a trial",
    "length": "moves a trial",
    "estimates": "utility estimates (dotted: exact)",
}
AVERAGED = "reward", "length"  # the others show medians


def check_plot(path: FilePath | None, measures: Sequence[str] | None = None) -> None:
    """Raise now what would stop a plot later."""
    if measures is not None and (not measures or not all(each in MEASURES for each in measures)):
        raise ModelError(f"measures must be a list from {', '.join(MEASURES)}, not {measures!r}")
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
    measures: Sequence[str] | None = None,
) -> Any:
    """A panel for each measure, and there a line for each result. Returns the `Figure`.

    A line is the median over the runs, or for "reward" and "length" the mean, in a band from 10%
    to 90%. "estimates" are those of the tracked states.
    """
    named = _named(results)
    check_plot(path, measures)
    known = {measure for _, result in named for measure in result.measures}
    known |= {"estimates" for _, result in named if result.tracked}
    if missing := [measure for measure in measures or () if measure not in known]:
        raise ModelError(f"these curves have no {missing[0]}; see learn's agent and track")
    passive = "error" in known and "loss" not in known  # its policy, and so its reward, is fixed
    unasked = AVERAGED if passive else ("length",)
    measures = measures or [m for m in MEASURES if m in known and m not in unasked]
    figure, panels = _figure(len(measures), title)
    for panel, measure in zip(panels, measures, strict=True):
        panel.set_xscale("linear" if all(result.every for _, result in named) else "log")
        if measure == "estimates":
            _estimates(panel, named)
        else:
            _curves(panel, named, measure, legend=panel is panels[0])
    return _saved(figure, path)


def _curves(panel: Any, named: list[tuple[str, Learning]], measure: str, legend: bool) -> None:
    late = []  # the bands, over the second half of the trials
    for (name, result), colour, dashes in zip(named, cycle(COLOURS), cycle(DASHES), strict=False):
        if measure in result.measures:
            low, median, high = map(_finite, zip(*result.band(measure), strict=True))
            middle = result.mean(measure) if measure in AVERAGED else median
            runs = f", {len(result.runs):,} runs" if len(result.runs) > 1 else ""
            panel.plot(result.checkpoints, middle, label=_plain(name) + runs, c=colour, ls=dashes)
            panel.fill_between(result.checkpoints, low, high, color=colour, alpha=0.18, linewidth=0)
            half = bisect_left(result.checkpoints, result.trials / 2)
            late += low[half:] + middle[half:] + high[half:]
    for until in {result.until for _, result in named} - {None} if measure == "error" else ():
        panel.axhline(until, color="grey", linewidth=0.8)
    many = any(len(result.runs) > 1 for _, result in named)
    over_runs = ("mean " if measure in AVERAGED else "median ") if many else ""
    _finish(panel, "trials", over_runs + MEASURES[measure], linear=measure == "reward")
    # The first trials may lose so much as to flatten all the rest.
    if measure == "reward" and panel.get_xscale() == "linear":
        span = max(max(late) - min(late), abs(min(late)))
        if span and panel.get_ylim()[0] < min(late) - 5 * span:
            panel.set_ylim(min(late) - span, panel.dataLim.y1 + span / 10)
    if legend or len(panel.lines) > len(panel.figure.axes[0].lines):
        panel.legend(frameon=False, fontsize="small")


def _estimates(panel: Any, named: list[tuple[str, Learning]]) -> None:
    """A colour for each state, and a kind of dash for each result."""
    states = dict.fromkeys(state for _, result in named for state in result.tracked)
    colours = dict(zip(states, cycle(COLOURS), strict=False))
    for (name, result), dashes in zip(named, cycle(DASHES[:3]), strict=False):
        for state, number in result.tracked.items():
            medians = _finite(each.median if each else math.nan for each in result.estimates(state))
            words = (f"{_plain(name)}, " if len(named) > 1 else "") + f"state {_plain(str(state))}"
            panel.plot(result.checkpoints, medians, label=words, c=colours[state], ls=dashes)
            if math.isfinite(exact := result.exact[number]):
                panel.axhline(exact, color=colours[state], linestyle=":", linewidth=1)
    _finish(panel, "trials", MEASURES["estimates"], linear=True)
    panel.legend(frameon=False, fontsize="small")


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
    proved = {n: max(bound, solved.error_bound) for n, bound in bounds.items() if bound < math.inf}
    has_rounds = len(proved) > 1  # a small model may be solved at one stroke
    figure, panels = _figure(2 + has_rounds, title)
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
    if has_rounds:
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
    rows = 1 if panels <= 3 else 2
    columns = math.ceil(panels / rows)
    figure = create(figsize=(max(4.4 * columns, 6), 3.8 * rows), layout="constrained")
    figure._repr_png_ = partial(_png, figure)  # without pyplot, Jupyter has no way to show it
    if title is not None:
        figure.suptitle(_plain(title))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(panels)]


def _png(figure: Any) -> bytes:
    figure.savefig(file := io.BytesIO(), format="png")
    return file.getvalue()


def _finish(panel: Any, across: str, upward: str, linear: bool = False) -> None:
    """A logarithmic axis has no 0, which exact answers reach; it then turns linear near 0."""
    heights = [height for line in panel.lines for height in line.get_ydata()]
    if not linear and (positive := [height for height in heights if height > 0]):
        if 0 in heights:
            least = 10 ** math.floor(math.log10(max(min(positive), 1e-4 * max(positive))))
            panel.set_yscale("symlog", linthresh=least)
            top = max(positive + _finite([panel.dataLim.y1]))
            decades = range(math.ceil(math.log10(top / least)) + 1)
            panel.set_yticks([0, *(least * 10**n for n in decades)])  # or one crowds the 0
            panel.set_ylim(-least / 20, 2 * top)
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
