"""Verdicts as text for a student, as a table or a spreadsheet for a grader, and as JSON."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..formats.sheets import quoted
from .arithmetic import number
from .specimens import World
from .verdicts import Failure, Verdict

Verdicts = Mapping[str, Verdict]

MOST_DESCRIBED = 9  # states
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
SCOPES = {"lab": "wrong on the lab's worlds", "edge": "right on the lab's worlds; an edge case"}


def in_full(verdicts: Verdicts) -> str:
    lines = []
    for subject, verdict in verdicts.items():
        first, *rest = [*filter(None, [verdict.failure]), *verdict.remarks] or [""]
        lines.append(f"{subject:<18} {_word(verdict):<10} {first}".rstrip())
        lines += [f"{'':<30}{line}" for line in rest]
    for subject, verdict in verdicts.items():
        if (failure := verdict.failure) and (details := list(_details(failure))):
            lines += ["", f"{subject}, in {verdict.file}: {failure}", *details]
    return _harmless(lines)


def as_table(folders: Sequence[str], results: Sequence[Verdicts]) -> str:
    rows = [["folder", *results[0]]]
    rows += [[f, *map(_word, v.values())] for f, v in zip(folders, results, strict=True)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    reasons = [f"{f}: {line}" for f, v in zip(folders, results, strict=True) for line in _notes(v)]
    return _harmless([*lines, "", *reasons]).rstrip()


def as_csv(folders: Sequence[str], results: Sequence[Verdicts]) -> Iterator[str]:
    yield ",".join(["submission", *results[0], "passed", "notes"]) + "\n"
    for folder, verdicts in zip(folders, results, strict=True):
        grades = [
            "missing" if f and f.kind == "missing" else "edge" if f and f.scope == "edge" else word
            for word, _, _, f in verdicts.values()
        ]
        cells = [folder, *grades, str(grades.count("pass")), " | ".join(_notes(verdicts))]
        yield ",".join(quoted(_harmless([cell]) for cell in cells)) + "\n"


def as_json(verdict: Verdict) -> dict[str, Any]:
    entry: dict[str, Any] = {**verdict._asdict(), "note": "; ".join(verdict.remarks) or None}
    if failure := entry.pop("failure"):
        world = failure.world and {"name": failure.world.name, "mdp": failure.world.text}
        entry |= vars(failure) | {"world": world}
        del entry["diagnose"]
    return entry


def _word(verdict: Verdict) -> str:
    failure = verdict.failure
    return "FAIL" + ("-edge" if failure.scope == "edge" else "") if failure else verdict.verdict


def _notes(verdicts: Verdicts) -> Iterator[str]:
    """All but that a file is simply absent."""
    for subject, (word, _, remarks, failure) in verdicts.items():
        for note in [*(["; ".join([str(failure), *failure.hints])] if failure else []), *remarks]:
            if not re.fullmatch(r"there is no \S+", note):
                yield f"{subject}: {'missing: ' if word == 'missing' else ''}{note}"


def _details(failure: Failure) -> Iterator[str]:
    sections: dict[str, Sequence[str | None]] = {
        "scope": [SCOPES[failure.scope]] if failure.world else [],
        "world": list(_described(failure.world)) if failure.world else [],
        "call": [failure.call],
        "expected": [failure.expected],
        "actual": [failure.actual],
        "working": failure.steps,
        "messages": failure.messages,
        "hint": failure.hints,
    }
    for title, lines in sections.items():
        for position, line in enumerate(filter(None, lines)):
            yield f"  {'' if position else title:<9} {line}"


def _described(world: World) -> Iterator[str]:
    mdp = world.mdp
    sizes = f"numStates {mdp.num_states}, numActions {mdp.num_actions}"
    yield f"{world.name}: {sizes}, start {mdp.start}"
    for state in mdp.states if mdp.num_states <= MOST_DESCRIBED else ():
        role = ", terminal" if mdp.is_terminal(state) else ", a wall" if mdp.is_wall(state) else ""
        yield f"state {state}: reward {number(mdp.reward(state))}{role}"
        for action in mdp.actions(state):
            row = (f"{to} (p = {number(p)})" for p, to in mdp.transitions(state, action))
            yield f"  action {action} -> {', '.join(row)}"


def _harmless(lines: Sequence[str]) -> str:
    """A student's messages and file names must not steer the grader's terminal."""
    return CONTROL.sub(" ", "\n".join(lines))
