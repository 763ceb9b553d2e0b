"""What `solve` and `evaluate` return."""

from dataclasses import dataclass, field
from functools import cached_property

from .named import ByName
from .optimal import OptimalActions
from .pure import MDP
from .pure.checks import check_state
from .views.notebook import Drawable


@dataclass(frozen=True)
class Result(Drawable):
    """Utilities with a proof: each finite one is within `error_bound` of the exact value."""

    mdp: MDP
    gamma: float
    utilities: list[float] = field(repr=False)  # ±inf can occur at γ = 1; a wall has R(s)
    policy: list[int] = field(repr=False)  # 0 where there is no action
    error_bound: float
    backend: str

    def optimal_actions(self, state: int) -> list[int]:
        """The actions tied for best in the state, ascending."""
        return self._optimal_actions(check_state(self.mdp, state))

    @cached_property
    def by_name(self) -> ByName:
        """`by_name[(3, "low")].action`, `.utility` and `.optimal_actions`, never by number."""
        return ByName(self.mdp, self.utilities, self.policy, self.optimal_actions)

    @cached_property
    def _optimal_actions(self) -> OptimalActions:
        return OptimalActions(self.mdp, self.gamma, self.utilities, self.policy, self.error_bound)
