"""What the checker finds. A test raises `Failure` or `Missing`; passing is returning."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .specimens import World

Kind = Literal["wrong answer", "crash", "hang", "out of memory", "compile error"]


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


class Verdict(NamedTuple):
    verdict: Literal["pass", "fail", "missing"]
    file: str | None = None
    note: str | None = None
    failure: Failure | None = None
