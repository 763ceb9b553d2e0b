"""An experiment as text: what was learned, the curve, and the trials that it took."""

import math
from collections.abc import Sequence
from heapq import nlargest

from ..results.named import action_names, state_names
from .curves import gaps, log_spaced
from .results import Learning

ALL_STATES, WORST_STATES = 64, 10  # a larger model shows only its worst states


def report(result: Learning) -> str:
    parts = [result.summary(), _states(result), _curve(result), _verdict(result)]
    return "\n\n".join(filter(None, parts))


def _states(result: Learning) -> str:
    mdp, title = result.mdp, f"Seed {result.seed}"
    learned = {state: value for state, value in enumerate(result.utilities) if value is not None}
    differences = gaps(learned.values(), (result.exact[state] for state in learned))
    errors = dict(zip(learned, map(abs, differences), strict=True))
    if mdp.num_states <= ALL_STATES:
        shown = [state for state in mdp.states if not mdp.is_wall(state)]
    else:
        shown = nlargest(WORST_STATES, errors, key=errors.__getitem__)
        title += f", the {len(shown)} states with the largest errors"
    states, actions = state_names(mdp), action_names(mdp)
    rows = [
        (
            str(states[state]),
            f"{result.visits[state]:,}",
            f"{learned[state]:.4f}" if state in learned else "unvisited",
            f"{result.exact[state]:.4f}",
            f"{errors[state]:.4f}" if state in learned else "",
            str(actions[result.policy[state]]) if state in learned and mdp.actions(state) else "",
        )
        for state in shown
    ]
    table = _table(("state", "visits", "learned", "exact", "error", "action"), rows)
    if result.unvisited:
        table += f"\nUnvisited, and left out of the error: {mdp.names.listing(result.unvisited)}"
    return f"{title}:\n{table}"


def _curve(result: Learning) -> str:
    many, decades = len(result.runs) > 1, log_spaced(result.trials, per_decade=1)
    bands = {measure: result.band(measure) for measure in result.measures}
    columns = {"trials": [f"{trials:,}" for trials in result.checkpoints]}
    for measure, band in bands.items():
        style = ",.0f" if measure in ("steps", "visited") else ".4g"
        columns[measure.replace("_", " ")] = [f"{spread.median:{style}}" for spread in band]
        if many and measure == "error":
            columns["10% to 90%"] = [f"{low:.2g} to {high:.2g}" for low, _, high in band]
    rows = zip(result.checkpoints, zip(*columns.values(), strict=True), strict=True)
    title = f"Medians of {len(result.runs):,} runs:\n" if many else ""
    return title + _table(list(columns), [row for trials, row in rows if trials in decades])


def _verdict(result: Learning) -> str:
    needed = result.trials_needed
    if needed is None:
        return ""
    low, median, high = (
        f"over {result.trials:,}" if trials == math.inf else f"{trials:,.0f}" for trials in needed
    )
    verdict = f"Trials until the error stays within {result.until:g}: {median}"
    if len(result.runs) > 1:
        verdict += f" (median; 10% to 90% of runs: {low} to {high})"
    if result.too_short:
        verdict += "\nThe runs were too short to be sure of that; ask for more trials."
    return verdict


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)).rstrip() for row in (header, *rows))
