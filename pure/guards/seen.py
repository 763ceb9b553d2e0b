"""What an agent knows, in no more room than the states that it has seen need."""

import math
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

from ..errors import ModelError
from ..model import MDP
from .stalls import OVERFLOW


class Seen(NamedTuple):
    """The states that an agent has seen, ascending, with an estimate and a count for each."""

    states: Sequence[int]
    utilities: Sequence[float]
    visits: Sequence[int]

    @classmethod
    def among(cls, estimates: Iterable[float], visits: Sequence[int]) -> "Seen":
        columns = range(len(visits)), estimates, visits
        return cls._make(list(compress(column, visits)) for column in columns).checked()

    def checked(self) -> "Seen":
        if not all(map(math.isfinite, self.utilities)):
            raise ModelError(OVERFLOW)
        return self

    def utilities_in(self, mdp: MDP) -> list[float | None]:
        """For every state, with None for those never seen."""
        return list(map(dict(zip(self.states, self.utilities, strict=True)).get, mdp.states))

    def visits_in(self, mdp: MDP) -> list[int]:
        visits = dict(zip(self.states, self.visits, strict=True))
        return [visits.get(state, 0) for state in mdp.states]
