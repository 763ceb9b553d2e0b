"""An experiment as text: the answer, what was learned, and the curve."""

import math
from collections.abc import Sequence
from heapq import nlargest

from ..results.named import action_names, state_names
from .curves import gaps, log_spaced
from .results import Learning

ALL_STATES, WORST_STATES = 64, 10  # a larger model shows only its worst states
SCORES = {"error": "largest error", "loss": "loss of the greedy policy"}


def answer(result: Learning) -> str:
    """What was run, and how well it ended."""
    last = {measure: result.band(measure)[-1].median for measure in result.measures}
    scores = [f"{words} {last[name]:.4g}" for name, words in SCORES.items() if name in last]
    since = result.trials - [0, *result.checkpoints][-2]
    trials = f"a trial, over the last {since:,}" if since > 1 else "of the last trial"
    median = f" (median of {len(result.runs):,} runs)" if len(result.runs) > 1 else ""
    lines = [
        result.summary(),
        _verdict(result),
        f"At the end{median}: {', '.join(scores)}" if scores else "",
        f"Mean reward {trials}: {result.mean()[-1]:.4g}",
    ]
    return "\n".join(filter(None, lines))


def details(result: Learning, maps: tuple[str, str] | None = None) -> str:
    """`maps` of the learned and the exact utilities stand in for the table of states."""
    parts = []
    if result.error is not None:
        shown = f"Learned, with seed {result.seed}:\n{maps[0]}\n\nExact:\n{maps[1]}" if maps else ""
        parts.append(shown or _states(result))
        if result.unvisited:
            unvisited = result.mdp.names.listing(result.unvisited)
            parts[0] += f"\nUnvisited, and left out of the error: {unvisited}"
    return "\n\n".join([*parts, _curve(result)])


def _states(result: Learning) -> str:
    mdp, title, policy = result.mdp, f"Seed {result.seed}", result.policy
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
            str(actions[policy[state]])
            if policy and state in learned and mdp.actions(state)
            else "",
        )
        for state in shown
    ]
    table = _table(("state", "visits", "learned", "exact", "error", "action"), rows)
    return f"{title}:\n{table}"


def _curve(result: Learning) -> str:
    many, shown = len(result.runs) > 1, log_spaced(result.trials, per_decade=1)
    if result.every:  # ten rows or so, with the first and the last
        shown = [result.every, *result.checkpoints[:: -math.ceil(len(result.checkpoints) / 10)]]
    bands = {measure: result.band(measure) for measure in result.measures}
    columns = {"trials": [f"{trials:,}" for trials in result.checkpoints]}
    for measure, band in bands.items():
        style = ",.0f" if measure in ("steps", "visited") else ".4g"
        columns[measure.replace("_", " ")] = [f"{spread.median:{style}}" for spread in band]
        if many and measure == "error":
            columns["10% to 90%"] = [f"{low:.2g} to {high:.2g}" for low, _, high in band]
    for measure in "reward", "length":
        columns[measure] = [f"{mean:.4g}" for mean in result.mean(measure)]
    for state in result.tracked:
        spreads = result.estimates(state)
        columns[f"U({state})"] = [f"{each.median:.4f}" if each else "?" for each in spreads]
    rows = zip(result.checkpoints, zip(*columns.values(), strict=True), strict=True)
    title = (
        f"Medians of {len(result.runs):,} runs, with the mean reward and length of a trial:\n"
        if many
        else ""
    )
    return title + _table(list(columns), [row for trials, row in rows if trials in shown])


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
