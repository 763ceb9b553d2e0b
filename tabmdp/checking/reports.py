"""Verdicts as text for a student, as a table for an instructor, and as JSON."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .arithmetic import number
from .specimens import World
from .submission import SUBJECTS
from .verdicts import Failure, Verdict

Verdicts = Mapping[str, Verdict]

MOST_DESCRIBED = 9  # states
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def in_full(verdicts: Verdicts) -> str:
    lines = []
    for subject, verdict in verdicts.items():
        remark = _headline(verdict.failure) if verdict.failure else verdict.note or ""
        lines.append(f"{subject:<18} {_word(verdict):<8} {remark}".rstrip())
    for subject, verdict in verdicts.items():
        if failure := verdict.failure:
            lines += ["", f"{subject}, in {verdict.file}: {_headline(failure)}", *_details(failure)]
    return _harmless(lines)


def as_table(folders: Sequence[str], results: Sequence[Verdicts]) -> str:
    width = max(map(len, ["folder", *folders]))

    def row(first: str, cells: Sequence[str]) -> str:
        padded = (cell.ljust(max(len(s), 7)) for cell, s in zip(cells, SUBJECTS, strict=True))
        return "  ".join([first.ljust(width), *padded]).rstrip()

    lines, reasons = [row("folder", SUBJECTS)], [""]
    for folder, verdicts in zip(folders, results, strict=True):
        lines.append(row(folder, [_word(verdict) for verdict in verdicts.values()]))
        for subject, verdict in verdicts.items():
            if failure := verdict.failure:
                reason = "; ".join([_headline(failure), *failure.hints[:1]])
                reasons.append(f"{folder}: {subject}: {reason}")
            elif verdict.verdict == "missing" and verdict.file:
                reasons.append(f"{folder}: {subject}: missing: {verdict.note}")
    return _harmless(lines + reasons).rstrip()


def as_json(folder: str, verdicts: Verdicts) -> dict[str, Any]:
    functions = {}
    for subject, verdict in verdicts.items():
        entry: dict[str, Any] = verdict._asdict()
        if failure := entry.pop("failure"):
            world = failure.world and {"name": failure.world.name, "mdp": failure.world.text}
            entry |= vars(failure) | {"world": world}
        functions[subject] = entry
    return {"folder": folder, "functions": functions}


def _word(verdict: Verdict) -> str:
    return "FAIL" if verdict.failure else verdict.verdict


def _headline(failure: Failure) -> str:
    place = f" at {failure.where}" if failure.where else ""
    return f"{failure.kind}{place}: {failure.summary}"


def _details(failure: Failure) -> Iterator[str]:
    sections: dict[str, Sequence[str | None]] = {
        "world": list(_described(failure.world)) if failure.world else [],
        "call": [failure.call],
        "expected": [failure.expected],
        "actual": [failure.actual],
        "working": failure.steps,
        "messages": failure.messages,
    }
    for title, lines in sections.items():
        for position, line in enumerate(filter(None, lines)):
            yield f"  {'' if position else title:<9} {line}"
    yield from (f"  {'hint':<9} {hint}" for hint in failure.hints)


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
    """A student's messages and file names must not steer the instructor's terminal."""
    return CONTROL.sub(" ", "\n".join(lines))
