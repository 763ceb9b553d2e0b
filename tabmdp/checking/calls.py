"""What a test asks of the code under test, and what it learns, be that code C or Python."""

from collections.abc import Sequence
from typing import NamedTuple

from .specimens import World
from .verdicts import Failure

UNSET_ACTION, UNSET_VALUE = 999_999, 987654.321  # what an output holds before the call


class Call(NamedTuple):
    """The arguments of any of the lab's functions; each takes some of them."""

    utilities: Sequence[float] = ()  # zeros by default, and so is the policy
    policy: Sequence[int] = ()
    state: int = 0
    action: int = UNSET_ACTION
    epsilon: float = 0.0
    gamma: float = 0.0


class Returned(NamedTuple):
    value: float
    action: int
    utilities: list[float]
    policy: list[int]


class Outcome(NamedTuple):
    answers: list[Returned]  # one for each call, unless there was trouble
    trouble: Failure | None  # a crash, a hang or an exit
    log: Sequence[Sequence[str]] = ()  # what the stand-ins and the environment saw
    output: str = ""

    def entries(self, word: str) -> list[list[float]]:
        return [list(map(float, numbers)) for first, *numbers in self.log if first == word]


class Candidate:
    """One function under test."""

    rubbishes: Sequence[int] = (0,)  # the bytes with which its unset memory can be filled
    threshold = 0.0  # the change at which it may stop sweeping, if it cannot be told one

    def __init__(self, subject: str, text: str, code: str) -> None:
        self.subject, self.rubbish = subject, self.rubbishes[0]
        self.text, self.code = text, code  # its source, and that without comments and strings
        self.remarks: list[str] = []  # on what is amiss, but changes no result

    def call(self, world: World, calls: Sequence[Call]) -> Outcome:
        raise NotImplementedError

    def main(self, world: World, argv: Sequence[str], stdin: str, seed: int, most: int) -> Outcome:
        """Runs its program, in an environment that stops after `most` percepts."""
        raise NotImplementedError

    def remark(self, text: str, applies: object = True) -> None:
        if applies and text not in self.remarks:
            self.remarks.append(text)
