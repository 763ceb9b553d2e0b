"""The Grinnell lab's `.mdp` and `.policy` files: numbers between whitespace."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ..pure import MDP, ModelError
from ..pure.checks import check_policy
from ..pure.storage.building import check_size
from ..pure.storage.sources import Table
from ..worlds.backends import build_mdp

Number = TypeVar("Number", int, float)


class Numbers:
    """A file's numbers, taken a section at a time."""

    def __init__(self, text: str) -> None:
        self.text, self.words, self.taken = text, text.split(), 0

    @property
    def left(self) -> int:
        return len(self.words) - self.taken

    def take(self, count: int, kind: Callable[[str], Number], what: str) -> list[Number]:
        if not 0 <= count <= self.left:
            raise ModelError(
                f"the file ends early: {what} needs {count:,} numbers, not {self.left}"
            )
        numbers = []
        for word in self.words[self.taken : self.taken + count]:
            try:
                numbers.append(kind(word))
            except ValueError:
                raise ModelError(f"line {self._line()}: {word[:40]!r} cannot be {what}") from None
            self.taken += 1
        return numbers

    def _line(self) -> int:
        passed = 0
        for number, line in enumerate(self.text.splitlines(), 1):
            if (passed := passed + len(line.split())) > self.taken:
                return number
        raise AssertionError("a word lies on some line")


def parse_mdp(text: str) -> MDP:
    numbers = Numbers(text)
    states, actions, start = numbers.take(3, int, "the header (states, actions, start)")
    stride = check_size(states) * actions
    chances = numbers.take(states * stride, float, "the table of probabilities")
    counts = numbers.take(states, int, "the counts of available actions")
    available = [numbers.take(count, int, "a state's list of actions") for count in counts]
    rewards = numbers.take(states, float, "the rewards")
    terminal = numbers.take(numbers.left, int, "the terminal states")

    def outcomes(state: int, action: int) -> list[tuple[float, int, float]]:
        column = chances[state * actions + action :: stride]  # indexed [next][state][action]
        return [(chance, successor, 0.0) for successor, chance in enumerate(column) if chance]

    for state, listed in enumerate(available):
        if len(set(listed)) < len(listed) or not all(0 <= action < actions for action in listed):
            raise ModelError(f"state {state} lists {listed}: not distinct actions below {actions}")
    table = Table.of({a: outcomes(s, a) for a in listed} for s, listed in enumerate(available))
    return build_mdp(table, num_actions=actions, rewards=rewards, terminal=terminal, start=start)


def format_mdp(mdp: MDP) -> Iterator[str]:
    if mdp.rows.action_rewards or mdp.rows.transition_rewards:
        raise ModelError("an .mdp file cannot hold rewards on actions or transitions")
    if not isinstance(mdp.start, int):
        raise ModelError("an .mdp file cannot hold a distribution of starts")
    if mdp.rho < 1:
        raise ModelError("an .mdp file cannot hold an adversary")
    into: dict[int, dict[tuple[int, int], float]] = defaultdict(dict)
    for state in mdp.states:
        for action in mdp.actions(state):
            for chance, successor in mdp.transitions(state, action):
                into[successor][state, action] = chance

    yield f"{mdp.num_states}\n{mdp.num_actions}\n{mdp.start}\n"
    for successor in mdp.states:
        for state in mdp.states:
            yield _line(into[successor].get((state, a), 0) for a in range(mdp.num_actions))
    yield _line(len(mdp.actions(state)) for state in mdp.states)
    yield from (_line(mdp.actions(state)) for state in mdp.states)
    yield _line(map(mdp.reward, mdp.states))
    yield _line(s for s in mdp.states if mdp.is_terminal(s))  # the lab needs the last newline


def parse_policy(text: str, mdp: MDP) -> list[int]:
    numbers = Numbers(text)
    return check_policy(mdp, numbers.take(numbers.left, int, "an action"))


def _line(numbers: Iterable[float]) -> str:
    return " ".join(map(repr, numbers)) + "\n"
