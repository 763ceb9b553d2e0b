"""What the checker finds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .specimens import World

Kind = Literal["wrong answer", "crash", "hang", "out of memory", "compile error", "missing"]


class Missing(Exception):
    """There is nothing to test. The message says why."""


@dataclass
class Failure(Exception):
    kind: Kind
    summary: str
    where: str | None = None  # file:line
    world: World | None = None
    call: str | None = None
    expected: str | None = None
    actual: str | None = None
    steps: list[str] = field(default_factory=list)  # the first that differs, worked out
    messages: list[str] = field(default_factory=list)  # the compiler's, or the program's last
    hints: list[str] = field(default_factory=list)
    scope: Literal["lab", "edge"] = "lab"  # "edge" if it is right on the lab's worlds
    # Finding hints takes more runs, so it waits until this is the failure to report.
    diagnose: Callable[[], list[str]] | None = None

    @property
    def headline(self) -> str:
        return f"{self.kind}{f' at {self.where}' if self.where else ''}: {self.summary}"


class Verdict(NamedTuple):
    verdict: Literal["pass", "fail", "missing"]
    file: str | None = None
    remarks: Sequence[str] = ()  # or why it is missing
    failure: Failure | None = None

    @property
    def note(self) -> str | None:
        return "; ".join(self.remarks) or None


def sole(hints: Iterable[str]) -> list[str]:
    """Of the faults that explain all the evidence: if there are two, neither is known."""
    distinct = list(dict.fromkeys(hints))
    return [] if distinct[1:] else distinct
