"""What the text and the SVG of a scene have in common."""

from collections.abc import Hashable, Sequence
from itertools import compress

from ..pure import MDP, ModelError
from ..results.base import BaseResult, Scene, setting
from ..results.named import action_names, state_names
from .scales import Scale

LONGEST_NAME, MOST_NAMED = 32, 4
WHOLE_TABLE, CUT_TABLE = 40, 20  # rows


def scene_of(subject: object) -> Scene:
    """A model shows its rewards."""
    if isinstance(subject, BaseResult):
        return subject.scene()
    if not isinstance(subject, MDP):
        raise ModelError(f"only a model or a result can be drawn, not {subject!r:.40}")
    caption = f"Rewards R(s) of {subject.num_states:,} states{setting(subject)}"
    return Scene(subject, "reward", subject.rows.rewards, lambda _: [], caption)


def scale_of(scene: Scene, states: Sequence[int], decimals: int = 3) -> Scale:
    values = [scene.values[state] for state in states if not scene.mdp.is_wall(state)]
    return Scale.of(values, scene.error_bound, decimals)


def listed(mdp: MDP) -> range:
    """The states that a table has room for."""
    return mdp.states if mdp.num_states <= WHOLE_TABLE else range(CUT_TABLE)


def unlisted(scene: Scene) -> list[str]:
    """What stands for the states that a table leaves out."""
    mdp = scene.mdp
    if not (left_out := mdp.num_states - len(listed(mdp))):
        return []
    states = [s for s in compress(mdp.states, mdp.are_open()) if scene.values[s] is not None]
    values: Sequence[float] = scene.values  # type: ignore[assignment]
    picks = {"start": mdp.start} if isinstance(mdp.start, int) else {}
    picks["lowest"] = min(states, key=values.__getitem__)
    picks["highest"] = max(states, key=values.__getitem__)
    return [f"... and {left_out:,} more states"] + [
        f"{word} {scene.quantity} {values[state]:.7g}, in state {state_label(mdp, state)}"
        for word, state in picks.items()
    ]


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
