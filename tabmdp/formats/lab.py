"""The Grinnell lab's `.mdp` and `.policy` files: numbers between whitespace."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

from ..backends import choose
from ..files import at_lines, read_text, write_text
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_policy
from ..pure.storage.building import check_size
from ..pure.storage.numerals import parse_number
from ..pure.storage.packing import RowError
from ..pure.storage.sources import Table

MAX_TABLE = 100_000_000  # probabilities in a file that we write, zeros included: 200 MB or more


def read(path: Path) -> MDP:
    return parse_mdp(read_text(path))


def write(mdp: MDP, path: Path) -> None:
    write_text(path, format_mdp(mdp))


class Numbers:
    """A file's numbers, taken a section at a time."""

    def __init__(self, text: str) -> None:
        self.text, self.values, self.taken = text, array("d"), 0
        parse = lru_cache(parse_number)  # most are 0
        for number, line in enumerate(text.split("\n"), 1):
            try:
                self.values.extend(map(parse, line.split()))
            except ModelError as fault:
                raise at_lines([number], fault) from None

    @property
    def left(self) -> int:
        return len(self.values) - self.taken

    def take(self, count: int, what: str) -> Sequence[float]:
        if count > self.left:
            raise ModelError(
                f"the file ends early: {what} needs {count:,} numbers, but {self.left:,} are left"
            )
        self.taken += count
        return memoryview(self.values)[self.taken - count : self.taken]

    def take_whole(self, count: int, what: str, below: float = math.inf) -> list[int]:
        values = self.take(count, what)
        for position, value in enumerate(values, self.taken - count):
            if not (value.is_integer() and 0 <= value < below):
                limit = "0 or more" if below == math.inf else f"from 0 to {below - 1}"
                raise self.fault([position], f"{what} takes whole numbers {limit}, not {value:g}")
        return list(map(int, values))

    def fault(self, positions: Iterable[int], message: object) -> ModelError:
        """The message, after the lines on which the numbers at those positions stand."""
        lines, passed, waiting = [], 0, sorted(positions, reverse=True)
        for number, line in enumerate(self.text.split("\n"), 1):
            passed += len(line.split())
            while waiting and waiting[-1] < passed:
                lines.append(number)
                waiting.pop()
        return at_lines(lines, message)


def parse_mdp(text: str) -> MDP:
    numbers = Numbers(text)
    states, actions, start = numbers.take_whole(3, "the header (states, actions, start)")
    stride = check_size(states) * actions
    chances = numbers.take(states * stride, "the table of probabilities")  # [next][state][action]
    counts = numbers.take_whole(states, "the list of action counts", actions + 1)
    available = []
    for state, count in enumerate(counts):
        available.append(sorted(numbers.take_whole(count, f"state {state}'s action list", actions)))
        if len(set(available[-1])) < count:
            raise numbers.fault([numbers.taken - 1], f"state {state} lists an action twice")
    rewards = numbers.take(states, "the list of rewards")
    for state, reward in enumerate(rewards):
        if not math.isfinite(reward):
            position = numbers.taken - states + state
            raise numbers.fault([position], f"the reward of state {state} is {reward}, not finite")
    terminal = numbers.take_whole(numbers.left, "the list of terminal states", states)

    by_pair = array("d")
    for state, listed in enumerate(available):
        for action in listed:
            by_pair.frombytes(bytes(chances[state * actions + action :: stride]))  # type: ignore[arg-type]
    listed = list(chain.from_iterable(available))
    table = Table.of_lengths(counts, listed, [states] * len(listed), (), by_pair)
    try:
        return choose().build_mdp(
            table, num_actions=actions, rewards=rewards, terminal=terminal, start=start
        )
    except RowError as fault:
        row = range(fault.state * actions + (fault.action or 0), len(chances), stride)
        blamed = [at for at in row if not 0 <= chances[at] <= 1] or [a for a in row if chances[a]]
        raise numbers.fault([3 + at for at in blamed or row[:1]], fault) from None


def format_mdp(mdp: MDP) -> Iterator[str]:
    """The file's lines. A model that it cannot hold is refused before the first."""
    if (size := mdp.num_states**2 * mdp.num_actions) > MAX_TABLE:
        raise _cannot_hold(
            f"this model, whose dense table has {size:,} numbers, over {MAX_TABLE:,}"
        )
    if not isinstance(mdp.start, int):
        raise _cannot_hold("a distribution of starts")
    if mdp.has_adversary:
        raise ModelError("an .mdp file cannot hold an adversary; use .npz")
    return _lines(mdp, [_state_reward(mdp, state) for state in mdp.states])


def _state_reward(mdp: MDP, state: int) -> float:
    """R(s), plus what every move from the state pays alike."""
    paid = {r for action in mdp.actions(state) for _, _, r in mdp.outcomes(state, action)}
    if len(paid) > 1:
        raise _cannot_hold(f"rewards on actions or transitions, as in {mdp.names.state(state)}")
    return mdp.reward(state) + max(paid, default=0.0)


def _cannot_hold(what: str) -> ModelError:
    return ModelError(f"an .mdp file cannot hold {what}; use .npz or .csv")


def _lines(mdp: MDP, rewards: list[float]) -> Iterator[str]:
    into: dict[int, dict[int, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for state in mdp.states:
        for action in mdp.actions(state):
            for chance, successor in mdp.transitions(state, action):
                into[successor][state][action] = chance

    yield f"{mdp.num_states}\n{mdp.num_actions}\n{mdp.start}\n"
    for successor in mdp.states:
        block = [_line([0] * mdp.num_actions)] * mdp.num_states
        for state, chances in into[successor].items():
            block[state] = _line(chances.get(action, 0) for action in range(mdp.num_actions))
        yield "".join(block)
    yield _line(len(mdp.actions(state)) for state in mdp.states)
    yield from (_line(mdp.actions(state)) for state in mdp.states)
    yield _line(rewards)
    yield _line(s for s in mdp.states if mdp.is_terminal(s))  # the lab needs the last newline


def parse_policy(text: str, mdp: MDP) -> list[int]:
    numbers = Numbers(text)
    policy = numbers.take_whole(numbers.left, "a policy")
    try:
        return check_policy(mdp, policy)
    except ModelError as fault:
        if len(policy) != mdp.num_states:
            raise
        wrong = (s for s, action in enumerate(policy) if action not in (mdp.actions(s) or [action]))
        raise numbers.fault([next(wrong)], fault) from None


def _line(numbers: Iterable[float]) -> str:
    return " ".join(map(repr, numbers)) + "\n"
