"""What a still picture says: a value and some actions for each state, whatever they came from."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

from ..pure import MDP, ModelError
from ..results.named import action_names, state_names
from ..results.result import Result
from ..solving.average import AverageResult
from ..solving.horizon import HorizonResult
from .scales import Scale

LONGEST_NAME, MOST_NAMED = 32, 4
WHOLE_TABLE, CUT_TABLE = 40, 20  # rows


class Scene(NamedTuple):
    mdp: MDP
    quantity: str  # what the values are
    values: Sequence[float | None]  # None where a learner has not been
    choices: Callable[[Sequence[int]], list[list[int]]]  # the actions to show in these states
    caption: str
    error_bound: float = 0.0

    def known(self, states: Sequence[int]) -> list[float | None]:
        """The values of those that are not walls."""
        return [self.values[state] for state in states if not self.mdp.is_wall(state)]

    def scale(self, states: Sequence[int], decimals: int = 3) -> Scale:
        return Scale.of(self.known(states), self.error_bound, decimals)

    def listed(self) -> range:
        """The states that a table has room for."""
        states = self.mdp.states
        return states if len(states) <= WHOLE_TABLE else states[:CUT_TABLE]

    def summary(self) -> list[str]:
        """What stands for the states that a table leaves out."""
        mdp, left_out = self.mdp, self.mdp.num_states - len(self.listed())
        if not left_out:
            return []
        from ..learning.experiment import open_states

        states = [s for s in compress(mdp.states, open_states(mdp)) if self.values[s] is not None]
        values: Sequence[float] = self.values  # type: ignore[assignment]
        picks = {"start": mdp.start} if isinstance(mdp.start, int) else {}
        picks["lowest"] = min(states, key=values.__getitem__)
        picks["highest"] = max(states, key=values.__getitem__)
        return [f"... and {left_out:,} more states"] + [
            f"{word} {self.quantity} {values[state]:.7g}, in state {state_label(mdp, state)}"
            for word, state in picks.items()
        ]


def scene_of(subject: object) -> Scene:
    """A model shows its rewards, a finite horizon its first stage, and a learner its estimates."""
    if isinstance(subject, MDP):
        caption = f"Rewards R(s) of {subject.num_states:,} states{_adversary(subject)}"
        return Scene(subject, "reward", subject.rows.rewards, _each(lambda _: []), caption)
    if isinstance(subject, Result):
        choices, caption = (
            partial(_with_ties, subject),
            f"Utilities and policy, {_settings(subject)}",
        )
        return Scene(
            subject.mdp, "utility", subject.utilities, choices, caption, subject.error_bound
        )
    if isinstance(subject, HorizonResult):
        first = _each(partial(subject.optimal_actions, 0))
        caption = f"Utilities with {subject.horizon:,} steps to go, {_settings(subject)}"
        return Scene(subject.mdp, "utility", subject.utilities[0], first, caption)
    if isinstance(subject, AverageResult):
        caption = f"Bias, at a gain of {subject.gain:.6g} per step{_adversary(subject.mdp)}"
        return Scene(subject.mdp, "bias", subject.bias, _each(subject.optimal_actions), caption)
    return _learned(subject)


def _learned(run: object) -> Scene:
    from ..learning import Run  # slow to import, and `tabmdp solve` has no use for it

    if not isinstance(run, Run):
        raise ModelError(f"only a model or a result can be drawn, not {run!r:.40}")
    mdp, seen, policy = run.mdp, run.utilities, run.policy
    choices = _each(lambda state: followed(mdp, policy, state) * (seen[state] is not None))
    caption = f"Learned by {run.agent} in {run.trials:,} trials, {_settings(run)}"
    return Scene(mdp, "estimate", seen, choices, caption)


def followed(mdp: MDP, policy: Sequence[int], state: int) -> list[int]:
    return [policy[state]] if mdp.actions(state) else []


def label(name: Hashable) -> str:
    """A user's name on one short line, without characters that would steer a terminal."""
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(name)[: LONGEST_NAME + 1])
    return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 3] + "..."


def state_label(mdp: MDP, state: int) -> str:
    return label(state_names(mdp)[state])


def actions_label(mdp: MDP, state: int, actions: Sequence[int]) -> str:
    if not mdp.actions(state):
        return "(terminal)" if mdp.is_terminal(state) else "(wall)"
    more = f" and {len(actions) - MOST_NAMED:,} more" if len(actions) > MOST_NAMED else ""
    return " or ".join(label(action_names(mdp)[action]) for action in actions[:MOST_NAMED]) + more


def _with_ties(result: Result, states: Sequence[int]) -> list[list[int]]:
    # A model solved on MPI ranks left its transitions there.
    if result.optimal and result.mdp.rows.successors:
        return list(map(result.optimal_actions, states))
    return [followed(result.mdp, result.policy, state) for state in states]


def _each(choose: Callable[[int], list[int]]) -> Callable[[Sequence[int]], list[list[int]]]:
    return lambda states: list(map(choose, states))


def _settings(result: Any) -> str:
    return f"γ = {result.gamma:.12g}{_adversary(result.mdp)}"


def _adversary(mdp: MDP) -> str:
    return f", ρ = {mdp.rho:g}" if mdp.rho < 1 else ""
