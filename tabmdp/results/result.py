"""What `solve` and `evaluate` return."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..pure import MDP, ModelError
from ..pure.guards.checks import check_state
from ..views.notebook import Drawable
from .named import ByName
from .optimal import OptimalActions


@dataclass(frozen=True)
class Result(Drawable):
    """Utilities with a proof: each is within its entry in `error_bounds` of the exact value."""

    mdp: MDP
    gamma: float
    utilities: list[float] = field(repr=False)  # ±inf can occur at γ = 1; a wall has R(s)
    policy: list[int] = field(repr=False)  # 0 where there is no action
    _bounds: Sequence[float] = field(repr=False)
    backend: str
    optimal: bool  # from `solve`, and not from `evaluate`
    _places: Sequence[int] | None = field(default=None, repr=False)

    @cached_property
    def error_bounds(self) -> list[float]:
        return list(self._bounds)

    @cached_property
    def error_bound(self) -> float:
        return max(self._bounds, default=0.0)

    def optimal_actions(self, state: int) -> list[int]:
        """The actions tied for best in the state, ascending."""
        if not self.optimal:
            raise ModelError(
                "evaluating a policy does not tell which actions are optimal; use solve"
            )
        return self._optimal_actions(check_state(self.mdp, state))

    @cached_property
    def by_name(self) -> ByName:
        """`by_name[(3, "low")].action`, `.utility` and `.optimal_actions`, never by number."""
        return ByName(self.mdp, self.utilities, self.policy, self.optimal_actions)

    @cached_property
    def _optimal_actions(self) -> OptimalActions:
        found = self.utilities, self.policy, self._bounds, self._places
        return OptimalActions(self.mdp, self.gamma, *found)
