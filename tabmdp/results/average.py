"""What `solve_average` returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..pure import MDP
from ..pure.guards.checks import check_state
from ..pure.ties import argmax, best_actions
from ..pure.utilities import calc_eu, lookahead
from . import base
from .named import ByName
from .q_values import QValues, looking_ahead


@dataclass(frozen=True)
class AverageResult(base.BaseResult):
    """Each state's best gain is within `error_bound` of its entry in `gains`."""

    mdp: MDP
    _gains: Sequence[float] = field(repr=False)
    _bias: Sequence[float] = field(repr=False)
    _policy: Sequence[int] = field(repr=False)
    error_bound: float
    backend: str

    @cached_property
    def gains(self) -> list[float]:
        return base.as_list(self._gains)

    @cached_property
    def gain(self) -> float:
        """From the start."""
        gains = [(chance, self._gains[state]) for chance, state in self.mdp.starts()]
        return gains[0][1] + math.fsum(chance * (gain - gains[0][1]) for chance, gain in gains)

    @cached_property
    def bias(self) -> list[float]:
        """Relative values: 0 at the start; none for a wall."""
        return base.as_list(self._bias)

    @cached_property
    def policy(self) -> list[int]:
        return base.as_list(self._policy)

    def optimal_actions(self, state: int) -> list[int]:
        """Ascending: of those that keep the gain, the ones tied for best on the bias."""
        mdp, state = self.mdp, check_state(self.mdp, state)
        if self._has_one_gain:
            return best_actions(mdp, state, self._bias, 1.0)
        ahead = {a: calc_eu(mdp, state, self._gains, a) for a in mdp.actions(state)}
        own = ahead.get(self._policy[state], 0.0)
        worth = {
            action: lookahead(mdp, state, self._bias, action, 1.0)
            for action, gain in ahead.items()
            if gain >= own - 2 * self.error_bound
        }
        least = worth.get(self._policy[state], 0.0)
        return [
            a
            for a, value in worth.items()
            if value >= least or len(argmax({0: value, 1: least})) > 1
        ]

    @cached_property
    def _has_one_gain(self) -> bool:
        gains = [gain for gain in base.value_column(self.mdp, self._gains) if gain is not None]
        return min(gains) == max(gains)

    @cached_property
    def q_values(self) -> QValues:
        """[state][action], relative like the bias, which is the best of a state's."""
        return looking_ahead(self.mdp, self._bias, None, self.backend, self._gains)

    @cached_property
    def by_name(self) -> ByName:
        """As for `solve`, with the bias as the utility."""
        return ByName(self.mdp, self._bias, self._policy, self.optimal_actions, self.q_values)

    def fields(self) -> dict[str, Any]:
        bias, bound = base.value_field(self.mdp, self._bias), base.strict(self.error_bound)
        gains = base.value_field(self.mdp, self._gains)
        return {
            "gain": self.gain,
            "gains": gains,
            "bias": bias,
            "policy": self.policy,
            "error_bound": bound,
        }

    def columns(self) -> base.Columns:
        return {
            "state": self.mdp.states,
            "action": base.action_column(self.mdp, self._policy),
            "bias": base.value_column(self.mdp, self._bias),
            "gain": self._gains,
        }

    def summary(self) -> str:
        return (
            f"gain {self.gain:.9g} per step, error at most {self.error_bound:.1e}, "
            f"utilities relative to the start, {self.backend} backend"
        )

    def scene(self) -> base.Scene:
        caption = f"Bias, at a gain of {self.gain:.6g} per step{base.setting(self.mdp)}"
        return base.Scene(self.mdp, "bias", self._bias, self.optimal_actions, caption)
