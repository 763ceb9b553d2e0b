"""`.csv` models: a row for each transition."""

import math
import re
from collections.abc import Iterator, Sequence

from ..backends import choose
from ..extras import accelerated
from ..files import at_lines
from ..pure import MDP, ModelError
from ..pure.storage.numerals import AS_DATE
from ..pure.storage.packing import RowError, is_impossible
from ..pure.storage.sources import Table
from . import grouping
from .columns import check_model_columns
from .labels import MISSING, LabelError, Numbering, canonical, check_spellings, find, integers
from .sheets import Sheet, labels_of, quoted, read_sheet

HEADINGS = {
    "state": "(id)?(from|current|source)?(state|s)(from|id|name)?|from|source",
    "action": "(id)?(action|a)(id|name)?",
    "next_state": "(id)?((next|to|new|target)(state|s)?|successor|(state|s)(to|next|prime|2))(id)?",
    "probability": "(transition)?(probability|prob|p)|chance",
    "reward": "rewards?|r",
    "start": "start",
}
REQUIRED = list(HEADINGS)[:5]
END = "(end)"  # the name of the added terminal state
DAYS = range(36_526, 73_051)  # the years 2000 to 2099, as a spreadsheet counts


def parse_csv(text: str) -> MDP:
    sheet = read_sheet(text, HEADINGS, REQUIRED)
    chances, rewards = sheet.numbers("probability", "reward")
    check_model_columns(sheet, chances)
    state_labels = sheet.columns["state"].labels()
    if "" in state_labels:
        raise sheet.fault(
            "state", state_labels.index(""), "the state is empty; give it in each row"
        )
    states = _numbering(sheet, "state", state_labels)
    next_labels = _next_labels(sheet, states, text)
    action_labels = _action_labels(sheet, next_labels)
    actions = _numbering(sheet, "action", action_labels)
    state_of = list(map(states.numbers.__getitem__, state_labels))
    action_of = [actions.numbers.get(label, -1) for label in action_labels]
    values = [state_of, action_of, _successors(sheet, next_labels, states)]

    codes = [sheet.columns[name].codes for name in REQUIRED]
    fields = list(zip(codes, [*values, chances, rewards], strict=True))
    bare = sheet.columns["action"].rows_where([not label for label in action_labels])
    ends = "" in next_labels and len(bare) < len(
        sheet.columns["next_state"].rows_where([not label for label in next_labels])
    )
    table, repeated = (accelerated("reading") or grouping).group(fields, states.size + ends)

    if repeated:
        message = "this row is listed twice; delete one, or add their probabilities into one row"
        raise _fault(sheet, repeated, message)
    paid = _terminals(sheet, bare, fields, table, states.size) | (
        {states.size: 0.0} if ends else {}
    )
    first = next((s for s in range(states.size) if table.has_rows(s) or s in paid), 0)
    try:
        return choose().build_mdp(
            table,
            num_actions=max(actions.size, 1),
            rewards=[paid.get(s, 0.0) for s in range(table.num_states)] if bare else None,
            terminal=paid,
            start=_starts(sheet, state_of) or first,
            added_end=ends,
            state_names=states.names and (*states.names, *[_end_name(states)] * ends),
            action_names=tuple(actions.names) if actions.names else None,
        )
    except RowError as fault:
        own = sheet.columns["state"].rows_where([state == fault.state for state in state_of])
        rows = [row for row in own if action_of[codes[1][row]] == fault.action]
        raise _explained(sheet, rows, fields, fault) from None


def _numbering(sheet: Sheet, name: str, labels: list[str]) -> Numbering:
    as_text = sheet.columns[name].is_text()
    try:
        if not as_text:
            check_spellings(labels)
    except LabelError as fault:
        raise sheet.fault(name, labels.index(fault.label), f"the {name} {fault}") from None
    return Numbering.of(labels, as_text)


def _next_labels(sheet: Sheet, states: Numbering, text: str) -> list[str]:
    """A word such as NA is an empty cell, unless a state has that name."""
    labels = sheet.columns["next_state"].labels()
    blanks = MISSING.intersection(labels)
    for name in filter(states.numbers.__contains__, sorted(blanks)):
        # R tells the name from the missing value by its quotes.
        edge = re.escape(sheet.delimiter) + "\n"
        if f'"{name}"' in text and re.search(f"[{edge}]{re.escape(name)}(?![^{edge}])", text):
            message = (
                f"the next state {name!r} is ambiguous: it is a state's name, and without quotes "
                "a missing value. Rename the state, or leave missing cells empty"
            )
            raise sheet.fault("next_state", labels.index(name), message)
    blanks = frozenset(label for label in blanks if label and label not in states.numbers)
    return ["" if label in blanks else label for label in labels] if blanks else labels


def _action_labels(sheet: Sheet, next_labels: list[str]) -> list[str]:
    """A word such as NA is an empty cell, if all its rows are like a terminal's or a wall's."""
    state, action, successor = (sheet.columns[name] for name in REQUIRED[:3])
    labels = action.labels()
    for blank in MISSING.intersection(labels) - {""}:
        rows = action.rows_where([label == blank for label in labels])
        own = set(map(state.cell, rows))
        alone = len(state.rows_where([text.strip() in own for text in state.texts])) == len(own)
        if alone and not any(next_labels[successor.codes[row]] for row in rows):
            labels = ["" if label == blank else label for label in labels]
    return labels


def _successors(sheet: Sheet, labels: list[str], states: Numbering) -> list[int]:
    """The state of each label. An empty one is the added terminal."""
    known = states.numbers | {"": states.size}
    try:
        return list(map(known.__getitem__, labels))
    except KeyError:
        known = {canonical(label): state for label, state in known.items()} | known
    found = [find(known, label) for label in labels]
    if -1 in found:
        from difflib import get_close_matches

        rows = sheet.columns["next_state"].rows_where([state < 0 for state in found])
        label = sheet.columns["next_state"].cell(rows[0])
        near = get_close_matches(label, list(states.numbers)[:10_000], 1) if states.names else []
        raise _fault(
            sheet,
            rows[:1],
            f"the next state {label!r} has no rows of its own. Is it a typo"
            f"{f' for {near[0]!r}' if near else ', or the file cut short'}? To end the episode, "
            "leave the next state empty",
        )
    return found


def _terminals(
    sheet: Sheet, bare: list[int], fields: Sequence[grouping.Field], table: Table, nowhere: int
) -> dict[int, float]:
    """The reward of each terminal state, from the rows without an action. A wall's is empty."""
    paid: dict[int, float] = {}
    for row in bare:
        number, _, successor, chance, reward = (values[codes[row]] for codes, values in fields)
        state, filled = (
            int(number),
            [n for n in REQUIRED[3:] if sheet.columns[n].cell(row) not in MISSING],
        )
        if filled == REQUIRED[3:] and chance == 1 and math.isfinite(reward) and state not in paid:
            paid[state], filled = reward, []
        if filled or successor != nowhere or table.has_rows(state):
            raise _fault(
                sheet,
                [row],
                "the action is empty, as it may be only in a terminal state's one row, which has "
                "no next state, probability 1 and a reward",
            )
    return paid


def _starts(sheet: Sheet, state_of: list[int]) -> dict[int, float]:
    """The probabilities in the optional start column."""
    starts: dict[int, float] = {}
    if column := sheet.columns.get("start"):
        (chances,) = sheet.numbers("start")
        for row in column.rows_where([text.strip() not in MISSING for text in column.texts]):
            state, chance = state_of[sheet.columns["state"].codes[row]], chances[column.codes[row]]
            if not _is_chance(chance) or starts.setdefault(state, chance) != chance:
                raise _fault(sheet, [row], "a state's start must be one probability from 0 to 1")
    return starts


def _is_chance(number: float) -> bool:
    return 0 <= number <= 1 or is_impossible(number)


def _end_name(states: Numbering) -> str:
    name = END
    while name in states.numbers:
        name = f"({name})"
    return name


def _explained(
    sheet: Sheet, rows: list[int], fields: Sequence[grouping.Field], fault: RowError
) -> ModelError:
    """A fault in one pair's rows, narrowed to a single cell where one is to blame."""
    for row in rows:
        chance, reward = (values[codes[row]] for codes, values in fields[3:])
        for name, sound in ("probability", _is_chance(chance)), ("reward", math.isfinite(reward)):
            if not sound:
                wanted = "a finite number" if name == "reward" else "a number from 0 to 1"
                cell = sheet.columns[name].cell(row) or "empty"
                date = f". It {AS_DATE}" * (name == "probability" and chance in DAYS)
                return _fault(sheet, [row], f"the {name} is {cell}; it must be {wanted}{date}")
    advice = "; is a probability mistyped, or a row missing or misspelt?" * str(fault).endswith(
        "not 1"
    )
    return at_lines((sheet.lines[row] for row in rows), f"{fault}{advice}")


def _fault(sheet: Sheet, rows: Sequence[int], message: object) -> ModelError:
    """The message, after the rows' lines and their state and action as the file has them."""
    cells = ((name, sheet.columns[name].cell(rows[0])) for name in ("state", "action"))
    where = ", ".join(
        f"{name} {cell if cell.isdigit() else repr(cell)}" for name, cell in cells if cell
    )
    return at_lines((sheet.lines[row] for row in rows), f"{where}: {message}")


def format_csv(mdp: MDP) -> Iterator[str]:
    """The file's lines. R(s) is added to each of the state's rows."""
    if mdp.rho < 1:
        raise ModelError("a .csv file cannot hold an adversary; use .npz")
    states = list(quoted(labels_of(mdp.state_names, mdp.num_states, "state")))
    actions = list(quoted(labels_of(mdp.action_names, mdp.num_actions, "action")))
    starts = {state: chance for chance, state in mdp.starts()}
    if starts == {0: 1} and not integers(states if mdp.state_names else []):
        starts = {}  # the reader's default

    yield ",".join(REQUIRED + ["start"] * bool(starts)) + "\n"
    for state, label in enumerate(states):
        own, end = mdp.reward(state), f",{starts.get(state, '')}\n" if starts else "\n"
        yield (
            "".join(
                f"{label},{actions[action]},{states[successor]},{chance!r},{own + reward!r}{end}"
                for action in mdp.actions(state)
                for chance, successor, reward in mdp.outcomes(state, action)
            )
            or (f"{label},,,1,{own}{end}" if mdp.is_terminal(state) else f"{label},,,,{end}")
        )
