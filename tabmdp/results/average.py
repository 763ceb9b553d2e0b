"""What `solve_average` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..pure import MDP
from ..pure.guards.checks import check_state
from ..pure.ties import best_actions
from . import base
from .named import ByName
from .q_values import QValues, looking_ahead


@dataclass(frozen=True)
class AverageResult(base.BaseResult):
    """The best gain is within `error_bound` of `gain`, from every state."""

    mdp: MDP
    gain: float
    _bias: Sequence[float] = field(repr=False)
    _policy: Sequence[int] = field(repr=False)
    error_bound: float
    backend: str

    @cached_property
    def bias(self) -> list[float]:
        """Relative values: 0 at the start; none for a wall."""
        return base.as_list(self._bias)

    @cached_property
    def policy(self) -> list[int]:
        return base.as_list(self._policy)

    def optimal_actions(self, state: int) -> list[int]:
        """The actions tied for the best lookahead on the bias, ascending."""
        return best_actions(self.mdp, check_state(self.mdp, state), self._bias, 1.0)

    @cached_property
    def q_values(self) -> QValues:
        """[state][action], relative like the bias, which is the best of a state's."""
        return looking_ahead(self.mdp, self._bias, None, self.backend, [self.gain] * len(self.bias))

    @cached_property
    def by_name(self) -> ByName:
        """As for `solve`, with the bias as the utility."""
        return ByName(self.mdp, self._bias, self._policy, self.optimal_actions, self.q_values)

    def fields(self) -> dict[str, Any]:
        bias, bound = base.value_field(self.mdp, self._bias), base.strict(self.error_bound)
        return {"gain": self.gain, "bias": bias, "policy": self.policy, "error_bound": bound}

    def columns(self) -> base.Columns:
        return {
            "state": self.mdp.states,
            "action": base.action_column(self.mdp, self._policy),
            "bias": base.value_column(self.mdp, self._bias),
            "gain": [self.gain] * self.mdp.num_states,
        }

    def summary(self) -> str:
        return (
            f"gain {self.gain:.9g} per step, error at most {self.error_bound:.1e}, "
            f"utilities relative to the start, {self.backend} backend"
        )

    def scene(self) -> base.Scene:
        caption = f"Bias, at a gain of {self.gain:.6g} per step{base.setting(self.mdp)}"
        return base.Scene(self.mdp, "bias", self._bias, self.optimal_actions, caption)
