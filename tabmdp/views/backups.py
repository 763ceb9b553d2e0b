"""The terms of Bellman backups, with enough digits that they add up by hand."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from ..pure import MDP
from ..pure.utilities import lookahead, with_adversary
from ..results.result import Result
from .histories import Experience, Step

MOST_ACTIONS, MOST_SUCCESSORS = 8, 6  # that one backup spells out

Json = dict[str, Any]


class Backups:
    """Of the states that the page shows. A "place" is a state's position in the page's data."""

    def __init__(self, solved: Result, shown: Sequence[int]) -> None:
        self.mdp, self.shown = solved.mdp, shown
        self.places = {state: place for place, state in enumerate(shown)}  # successors come later
        largest = max(filter(math.isfinite, (abs(solved.utilities[s]) for s in shown)), default=0)
        self.digits = 5 + len(f"{min(largest, 1e6):.0f}")  # of a factor of such a utility
        self.listed = {state: _worth_listing(solved, state) for state in shown}
        self.moves = [[self._move(s, action) for action in self.listed[s]] for s in shown]

    def at(
        self, step: Step, gamma: float, needed: list[list[int]], text: Callable[[float], str]
    ) -> Json:
        """What the terms come to at this step. The `needed` actions join a state's usual ones."""
        worths, extras, rests = [], {}, {}
        for place, state in enumerate(self.shown):
            if step.experience:
                actions = list(step.model.actions(state))
            else:
                unlisted = sorted(set(needed[place]) - set(self.listed[state]))
                actions = self.listed[state] + unlisted
                extras[place] = [self._move(state, action) for action in unlisted]
            worths.append(
                [text(lookahead(step.model, state, step.inputs, a, gamma)) for a in actions]
            )
            lumps = [list(map(text, self._rest(step, state, action))) for action in actions]
            rests[place] = lumps if any(lumps) else []
        return {
            "worths": worths,
            "extras": {place: moves for place, moves in extras.items() if moves},
            "rests": {place: lumps for place, lumps in rests.items() if lumps},
            "inputs": [text(step.inputs[state]) for state in self.places],
        }

    def learned(self, step: Step, experience: Experience) -> list[list[Any]]:
        """For each state left so far: the mean pay, how often, and how often to each successor."""

        def counted(state: int) -> list[Any]:
            for action in step.model.actions(state):
                seen, paid = experience.counts[state], step.model.action_reward(state, action)
                times = (seen[to] for to, _ in self._likeliest(state, action))
                return [self._paid(paid), seen.total(), *times]
            return []

        return list(map(counted, self.shown))

    def true_chances(self, policy: Sequence[int], experience: Experience) -> list[list[str]]:
        """What the counts tend to: the listed successors' chances, and then all the others'."""

        def chances(state: int) -> list[str]:
            if not self.mdp.actions(state):
                return []
            every, aims = _chances(self.mdp, state, policy[state]), experience.aims
            worst = min(every, key=lambda to: aims[to]) if aims else None
            true = {to: with_adversary(self.mdp.rho, to == worst, p) for to, p in every.items()}
            named = [true.pop(to) for to, _ in self._likeliest(state, policy[state])]
            return [f"{chance:.3f}" for chance in (*named, sum(true.values()))]

        return list(map(chances, self.shown))

    def _move(self, state: int, action: int) -> Json:
        likeliest, places = self._likeliest(state, action), self.places
        return {
            "action": action,
            "paid": self._paid(self.mdp.action_reward(state, action)),
            "to": [
                [exact(p, self.digits), places.setdefault(s, len(places))] for s, p in likeliest
            ],
            "more": len(_chances(self.mdp, state, action)) - len(likeliest),
        }

    def _paid(self, reward: float) -> str:
        return exact(reward, self.digits) if reward else ""

    def _likeliest(self, state: int, action: int) -> list[tuple[int, float]]:
        every = _chances(self.mdp, state, action).items()
        return heapq.nlargest(MOST_SUCCESSORS, every, key=lambda move: move[1])

    def _rest(self, step: Step, state: int, action: int) -> tuple[float, ...]:
        """Of the successors that are not spelled out: their part of the sum, and the worst."""
        if len(self.mdp.transitions(state, action)) <= MOST_SUCCESSORS:
            return ()
        named = dict(self._likeliest(state, action))
        moves = step.model.transitions(state, action)
        others = [(p, step.inputs[to]) for p, to in moves if to not in named]
        return (sum(p * u for p, u in others), min(u for _, u in others)) if others else ()


def exact(number: float, digits: int) -> str:
    """A short decimal or a simple fraction if that is the number, and else so many digits."""
    if math.isclose(float(short := f"{number:.6g}"), number, rel_tol=1e-12):
        return short
    fraction = Fraction(number).limit_denominator(100)
    return (
        str(fraction) if math.isclose(fraction, number, rel_tol=1e-12) else f"{number:.{digits}g}"
    )


def work(mdp: MDP, state: int) -> int:
    """The transitions that one backup reads."""
    return sum(len(mdp.transitions(state, action)) for action in mdp.actions(state))


def _chances(mdp: MDP, state: int, action: int) -> dict[int, float]:
    """By successor. The model lists one twice if it can come with different rewards."""
    chances = defaultdict[int, float](float)
    for chance, successor in mdp.transitions(state, action):
        chances[successor] += chance
    return chances


def _worth_listing(solved: Result, state: int) -> list[int]:
    """The state's actions; of very many, those that turn out best."""

    def worth(action: int) -> tuple[bool, float]:
        value = lookahead(solved.mdp, state, solved.utilities, action, solved.gamma)
        return action == solved.policy[state], value

    return sorted(heapq.nlargest(MOST_ACTIONS, solved.mdp.actions(state), key=worth))
