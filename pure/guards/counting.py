"""Passive ADP without its evaluation. The actions never depend on it, so it can be put off."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, compress
from operator import eq
from typing import NamedTuple

from ..model import MDP
from ..storage.sources import Table
from .checks import check_percept, check_policy

NOWHERE = -1  # where the first state of a trial is reached from


class Tally(NamedTuple):
    """What an agent has seen. A state's "place" is its position in `states`."""

    states: "array[int]"  # [place] ascending
    visits: "array[int]"  # [place]
    starts: "array[int]"  # [place] the trials that began here
    rewards: "array[float]"  # [place] R(s)
    first_entry: "array[int]"  # [place + 1] where its transitions begin; none if never left
    successors: "array[int]"  # [entry] places, ascending within a state
    frequencies: "array[float]"  # [entry]
    paid: "array[float]"  # [entry] on average


TALLY_CODES = dict(zip(Tally._fields, "iqqdqidd", strict=True))


def table_of(
    tally: Tally, seen: Sequence[int], policy: Sequence[int], successors: Sequence[int]
) -> Table:
    """`seen` marks the states that get a row, and `successors` numbers the tally's like them."""
    actions, bounds = array("i", compress(policy, seen)), tally.first_entry
    entries = successors, tally.frequencies, (), tally.paid
    return Table.of_rows(seen, actions, bounds[:-1], bounds[1:], *entries)


def never_left(tally: Tally, numbers: Sequence[int]) -> list[int]:
    """By their `numbers`. Like a terminal, each is worth just its reward."""
    return list(compress(numbers, map(eq, tally.first_entry, tally.first_entry[1:])))


class TransitionCounter:
    """Follows a fixed policy, and only counts what happens."""

    passive = True

    def __init__(self, mdp: MDP, policy: Sequence[int]) -> None:
        self.mdp, self.policy = mdp, tuple(check_policy(mdp, policy))
        self.rewards: dict[int, float] = {}
        self.counts: dict[int, Counter[int]] = defaultdict(Counter)  # by state, then successor
        self.mean_paid: dict[tuple[int, int], float] = defaultdict(float)
        self.previous = NOWHERE

    def __call__(self, state: int, reward: float, step_reward: float = 0.0) -> int:
        """Count a percept, and act. `reward` is R(state); the move here paid `step_reward`."""
        state, reward, step_reward = check_percept(self.mdp, state, reward, step_reward)

        self.rewards.setdefault(state, reward)
        self.counts[self.previous][state] += 1
        surprise = step_reward - self.mean_paid[self.previous, state]
        self.mean_paid[self.previous, state] += surprise / self.counts[self.previous][state]
        self.previous = NOWHERE if self.mdp.is_terminal(state) else state
        return self.policy[state]

    def end_trial(self) -> None:
        """Forget the last move, so that the next trial's start is not taken for its outcome."""
        self.previous = NOWHERE

    def tally(self) -> Tally:
        states = sorted(self.rewards)
        place = {state: position for position, state in enumerate(states)}
        moves = [(state, to) for state in states for to in sorted(self.counts[state])]
        departures = {state: self.counts[state].total() for state in states}
        visits = Counter[int]()
        for arrivals in self.counts.values():
            visits.update(arrivals)
        return Tally(
            array("i", states),
            array("q", (visits[state] for state in states)),
            array("q", (self.counts[NOWHERE][state] for state in states)),
            array("d", (self.rewards[state] for state in states)),
            array("q", accumulate((len(self.counts[state]) for state in states), initial=0)),
            array("i", (place[to] for _, to in moves)),
            array("d", (self.counts[state][to] / departures[state] for state, to in moves)),
            array("d", (self.mean_paid[move] for move in moves)),
        )
