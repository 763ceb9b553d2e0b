"""What `solve_horizon` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Any

from ..pure import MDP, ModelError
from ..pure.guards.checks import check_count, check_state
from ..pure.ties import best_actions
from . import base
from .named import ByName
from .q_values import QValues, looking_ahead


@dataclass(frozen=True)
class HorizonResult(base.BaseResult):
    """A policy for each stage. Stage 0 is the first, with `horizon` steps to go."""

    mdp: MDP
    gamma: float
    horizon: int
    _utilities: Sequence[Sequence[float]] = field(repr=False)
    _policy: Sequence[Sequence[int]] = field(repr=False)
    backend: str
    staged = True

    @cached_property
    def utilities(self) -> list[list[float]]:
        """[stage][state], with the final values last."""
        return list(map(base.as_list, self._utilities))

    @cached_property
    def policy(self) -> list[list[int]]:
        """[stage][state]."""
        return list(map(base.as_list, self._policy))

    def optimal_actions(self, stage: int, state: int) -> list[int]:
        """The actions tied for best, ascending."""
        if check_count("the stage", stage) >= self.horizon:
            raise ModelError(f"{stage} is not a stage; they run from 0 to {self.horizon - 1}")
        later = self._utilities[stage + 1]
        return best_actions(self.mdp, check_state(self.mdp, state), later, self.gamma)

    @cached_property
    def q_values(self) -> list[QValues]:
        """[stage][state][action]."""
        return [looking_ahead(self.mdp, U, self.gamma, self.backend) for U in self._utilities[1:]]

    @cached_property
    def by_name(self) -> list[ByName]:
        """`by_name[stage][name]`, as for `solve`."""
        return [
            ByName(self.mdp, self._utilities[t], policy, partial(self.optimal_actions, t), q)
            for t, (policy, q) in enumerate(zip(self._policy, self.q_values, strict=True))
        ]

    def fields(self) -> dict[str, Any]:
        values = [base.value_field(self.mdp, stage) for stage in self._utilities]
        return {
            "gamma": self.gamma,
            "horizon": self.horizon,
            "utilities": values,
            "policy": self.policy,
        }

    def columns(self) -> base.Columns:
        mdp, stages, joined = self.mdp, range(self.horizon), chain.from_iterable
        return {
            "stage": (stage for stage in stages for _ in mdp.states),
            "state": joined(mdp.states for _ in stages),
            "action": joined(base.action_column(mdp, policy) for policy in self._policy),
            "utility": joined(base.value_column(mdp, self._utilities[stage]) for stage in stages),
        }

    def summary(self) -> str:
        return f"gamma {self.gamma}, {self.horizon:,} steps to go, {self.backend} backend"

    def scene(self) -> base.Scene:
        caption = f"Utilities with {self.horizon:,} steps to go{base.setting(self.mdp, self.gamma)}"
        first = partial(self.optimal_actions, 0)
        return base.Scene(self.mdp, "utility", self._utilities[0], first, caption)
