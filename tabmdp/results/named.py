"""Results and policies by name. Lists go by number and these go by name, whatever the names are."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from ..arguments import check_model
from ..pure import MDP, ModelError

FIELDS = ("utility", "action", "optimal_actions")


class Answer(Sequence[Any]):
    """What a result says of one state, with actions by name."""

    def __init__(self, table: "ByName", state: int) -> None:
        self._table, self._state = table, state

    @property
    def utility(self) -> float | None:
        """None for a wall."""
        return None if self._table.mdp.is_wall(self._state) else self._table.utilities[self._state]

    @property
    def action(self) -> Hashable | None:
        """None for a terminal or a wall."""
        mdp, state = self._table.mdp, self._state
        return action_names(mdp)[self._table.policy[state]] if mdp.actions(state) else None

    @property
    def optimal_actions(self) -> list[Hashable]:
        """Found only when asked for, since that takes a look at every action."""
        names = action_names(self._table.mdp)
        return [names[action] for action in self._table.optimal_actions(self._state)]

    @property
    def q_values(self) -> dict[Hashable, float]:
        """What each available action is worth."""
        names = action_names(self._table.mdp)
        return {names[action]: q for action, q in self._table.q_values[self._state].items()}

    def __len__(self) -> int:
        return len(FIELDS)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(getattr(self, name) for name in FIELDS[index])
        return getattr(self, FIELDS[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Answer | tuple) and tuple(self) == tuple(other)

    def __repr__(self) -> str:
        return f"Answer(utility={self.utility!r}, action={self.action!r})"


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
        q_values: Sequence[Mapping[int, float]],
    ) -> None:
        self.mdp, self.utilities, self.policy = mdp, utilities, policy
        self.optimal_actions, self.q_values = optimal_actions, q_values

    def __getitem__(self, name: Any) -> Answer:
        if name not in self._numbers:
            raise unknown_state(self.mdp, name)
        return Answer(self, self._numbers[name])

    def __iter__(self) -> Iterator[Hashable]:
        return iter(state_names(self.mdp))

    def __len__(self) -> int:
        return self.mdp.num_states

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return numbering(state_names(self.mdp))


def policy_by_name(mdp: MDP, choice: Mapping[Any, Any] | Callable[[Any], Any]) -> list[int]:
    """A policy for `evaluate`, from a dict or function that takes state names to action names."""
    check_model(mdp)
    if not (isinstance(choice, Mapping) or callable(choice)):
        raise ModelError(f"a policy by name is a dict or a function, not {type(choice).__name__}")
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
