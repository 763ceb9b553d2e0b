"""Results and policies by name. Lists go by number and these go by name, whatever the names are."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from .pure import MDP, ModelError


class Answer(NamedTuple):
    """What a result says of one state, with actions by name."""

    utility: float | None  # None for a wall
    action: Hashable | None  # None for a terminal or a wall
    optimal_actions: list[Hashable]


class UnknownNameError(ModelError, KeyError):
    """A KeyError too, so that `in` and `get` work."""

    __str__ = ModelError.__str__


class ByName(Mapping[Any, Answer]):
    """An `Answer` for each state's name. Where a model has no names, numbers serve."""

    def __init__(
        self,
        mdp: MDP,
        utilities: Sequence[float],
        policy: Sequence[int],
        optimal_actions: Callable[[int], list[int]],
    ) -> None:
        self._mdp, self._utilities, self._policy = mdp, utilities, policy
        self._optimal_actions = optimal_actions

    def __getitem__(self, name: Any) -> Answer:
        if name not in self._numbers:
            raise unknown_state(self._mdp, name)
        mdp, state, actions = self._mdp, self._numbers[name], action_names(self._mdp)
        return Answer(
            None if mdp.is_wall(state) else self._utilities[state],
            actions[self._policy[state]] if mdp.actions(state) else None,
            [actions[action] for action in self._optimal_actions(state)],
        )

    def __iter__(self) -> Iterator[Hashable]:
        return iter(state_names(self._mdp))

    def __len__(self) -> int:
        return self._mdp.num_states

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return numbering(state_names(self._mdp))


def policy_by_name(mdp: MDP, choice: Mapping[Any, Any] | Callable[[Any], Any]) -> list[int]:
    """A policy for `evaluate`, from a dict or function that takes state names to action names."""
    states, actions = state_names(mdp), numbering(action_names(mdp))
    if isinstance(choice, Mapping):
        known = set(states)
        for name in choice:
            if name not in known:
                raise unknown_state(mdp, name)
    policy = [0] * mdp.num_states
    for state, name in enumerate(states):
        if available := mdp.actions(state):
            if isinstance(choice, Mapping) and name not in choice:
                raise ModelError(f"the policy has no action for {mdp.names.state(state)}")
            chosen = choice[name] if isinstance(choice, Mapping) else choice(name)
            policy[state] = actions.get(chosen, -1)
            if policy[state] not in available:
                raise unavailable(mdp, state, chosen)
    return policy


def state_names(mdp: MDP) -> Sequence[Hashable]:
    return mdp.state_names or mdp.states


def action_names(mdp: MDP) -> Sequence[Hashable]:
    return mdp.action_names or range(mdp.num_actions)


def numbering(names: Sequence[Hashable]) -> dict[Hashable, int]:
    return {name: number for number, name in enumerate(names)}


def unknown_state(mdp: MDP, name: object) -> ModelError:
    example = state_names(mdp)[0]
    return UnknownNameError(f"no state is named {name!r}; the first is {example!r}")


def unavailable(mdp: MDP, state: int, chosen: object) -> ModelError:
    offer = ", ".join(repr(action_names(mdp)[action]) for action in mdp.actions(state)[:20])
    return ModelError(
        f"in the policy, action {chosen!r} is not available in {mdp.names.state(state)}; "
        f"it has {offer}"
    )
