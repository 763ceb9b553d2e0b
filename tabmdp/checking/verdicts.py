"""What a test asks of the code under test, be that C or Python, and what it finds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .specimens import World

UNSET_ACTION, UNSET_VALUE = 999_999, 987654.321  # what an output holds before the call


class Missing(Exception):
    """There is nothing to test. The message says why."""


@dataclass
class Failure(Exception):
    kind: Literal["wrong answer", "crash", "hang", "out of memory", "compile error", "missing"]
    summary: str
    where: str | None = None  # file:line
    world: World | None = None
    call: str | None = None
    expected: str | None = None
    actual: str | None = None
    steps: list[str] = field(default_factory=list)  # one that differs, worked out
    messages: list[str] = field(default_factory=list)  # the compiler's, or the program's last
    hints: list[str] = field(default_factory=list)
    scope: Literal["lab", "edge"] = "lab"  # "edge" if it is right on the lab's worlds
    diagnose: Callable[[], list[str]] | None = None  # finds the hints, which takes more runs

    def __str__(self) -> str:
        return f"{self.kind}{f' at {self.where}' if self.where else ''}: {self.summary}"


class Verdict(NamedTuple):
    verdict: Literal["pass", "fail", "missing"]
    file: str | None = None
    remarks: Sequence[str] = ()  # or why it is missing
    failure: Failure | None = None


class Call(NamedTuple):
    """The arguments of any of the lab's functions, before the call or after it."""

    utilities: Sequence[float] = ()  # zeros by default, and so is the policy
    policy: Sequence[int] = ()
    state: int = 0
    action: int = UNSET_ACTION
    epsilon: float = 0.0
    gamma: float = 0.0
    value: float = UNSET_VALUE


class Outcome(NamedTuple):
    answers: list[Call]  # one for each call, unless there was trouble
    trouble: Failure | None  # a crash, a hang or an exit
    log: Sequence[Sequence[str]] = ()  # what the stand-ins and the environment saw
    output: str = ""

    def entries(self, word: str) -> list[list[float]]:
        return [list(map(float, numbers)) for first, *numbers in self.log if first == word]


@dataclass
class Candidate:
    """One function under test."""

    subject: str
    code: str  # its source
    remarks: list[str] = field(default_factory=list)  # on what is amiss, but changes no result
    rubbishes: Sequence[int] = (0,)  # the bytes with which its unset memory can be filled
    rubbish: int = 0
    threshold: float = 0.0  # the change at which it may stop sweeping, if it cannot be told one

    def call(self, world: World, calls: Sequence[Call]) -> Outcome:
        raise NotImplementedError

    def remark(self, text: str, applies: object) -> None:
        if applies and text not in self.remarks:
            self.remarks.append(text)


def sole(hints: Iterable[str]) -> list[str]:
    """Of the faults that explain all the evidence: if there are two, neither is known."""
    distinct = list(dict.fromkeys(hints))
    return [] if distinct[1:] else distinct
