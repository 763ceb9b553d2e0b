"""What the proofs ask of a backend. `plain` answers in Python, and `fast` in C."""

from array import array
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol, TypeAlias

Vector: TypeAlias = "array[float]"

LEAST_LEAK = 1e-13  # keeps a policy that never ends solvable at γ = 1


class Survey(NamedTuple):
    """What the rounding analysis needs to know of a model."""

    depth: int  # the most roundings that one term of a lookahead goes through
    drift: float  # the most that a row's probabilities are off a sum of 1
    gain: float  # the most that one step's rewards can add ...
    loss: float  # ... and take away
    transitions: float


class Sweep(NamedTuple):
    """What a Jacobi sweep from v to Tv saw."""

    low: float  # the least Tv − v among the states with actions
    high: float  # the greatest
    size: float  # the largest |v| or |Tv| among them
    above: float  # how far v reaches above 0, in any state
    below: float  # and below it
    switched: float  # how many states changed their action
    fixed: float  # how many have no actions


class Iterate(Protocol):
    """A vector v on its way to the utilities."""

    def sweep(self) -> Sweep:
        """v ← Tv, and the policy becomes greedy for the old v. Proofs rest on this alone."""

    def improve(self, sweep: Sweep, wanted: float) -> None:
        """Move v closer by any means. To shrink the error by the factor `wanted` would do."""

    def shift(self, amount: float) -> None:
        """Add to v in every state with actions."""

    def set_terms(self, bonus: float, window: float) -> None:
        """From now on every step pays `bonus` more, and ties are at most `window` wide."""

    def set_values(self, values: Sequence[float]) -> None: ...

    def values(self) -> Vector: ...

    def policy(self) -> list[int]: ...


class Problem(Protocol):
    """A model, as one backend holds it."""

    @property
    def survey(self) -> Survey: ...

    def iterate(self, gamma: float) -> AbstractContextManager[Iterate]:
        """Starting from zeros."""

    def restricted(self, policy: Sequence[int]) -> tuple["Problem", list[int]]:
        """The model in which only the policy's actions are available, and the checked policy."""

    def fates(self) -> bytes:
        """Each state's `Fate` at γ = 1."""

    def reduced(self, fates: bytes) -> "Reduction": ...

    def greedy(self, values: Vector, gamma: float, window: float) -> list[int]:
        """`greedy_policy`, with ties at most `window` wide."""

    def largest_excess(self, these: Vector, those: Vector) -> float:
        """The most by which one of these exceeds its partner; at least 0."""


class Reduction(Protocol):
    """See `reduction`."""

    @property
    def problem(self) -> Problem: ...

    def utilities(self, values: Vector) -> list[float]: ...

    def policy(self, iterate: Iterate) -> list[int]: ...


class Solution(NamedTuple):
    utilities: list[float]
    policy: list[int]
    error_bound: float
