"""Policies read back: from a result's JSON or CSV, or from the lab's list of numbers."""

import json
from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import Any

from ..files import at_lines
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_policy
from ..results.base import VERSION
from ..results.named import unavailable, unknown_state
from .cells import unescaped
from .columns import check_policy_columns
from .lab import parse_policy
from .labels import canonical, find
from .naming import from_json, to_json
from .sheets import labels_of, read_sheet
from .transitions import HEADINGS

PER_STAGE = "this is a finite horizon's result, with a policy for each stage instead of one"


def parse_any_policy(text: str, mdp: MDP) -> list[int]:
    """The text itself tells the format, so a policy can come through a pipe."""
    if text.lstrip()[:1] in ("{", "["):
        return _from_json(text, mdp)
    if "action" in text[:10_000].lower():
        return _from_csv(text, mdp)
    return parse_policy(text, mdp)


class _Choices:
    """A policy that is filled in by the text of names, in any order."""

    def __init__(self, mdp: MDP, states: Sequence[str], actions: Sequence[str]) -> None:
        self.mdp, self.chosen = mdp, dict[int, int]()
        self.states, self.actions = ({t: n for n, t in enumerate(x)} for x in (states, actions))

    def add(self, state_label: str, action_label: str) -> None:
        state = find(self.states, state_label)
        if state < 0:
            raise unknown_state(self.mdp, state_label)
        if state in self.chosen:
            raise ModelError(f"{self.mdp.names.state(state)} is listed twice; keep one")
        action, available = find(self.actions, action_label), self.mdp.actions(state)
        number = canonical(action_label) if action < 0 else ""
        if number.isdecimal() and not any(canonical(a).isdecimal() for a in self.actions):
            action = int(number[:18])  # no name is a number, so this can only be one
        if available and action not in available:
            raise unavailable(self.mdp, state, action_label)
        self.chosen[state] = action if available else 0

    def policy(self) -> list[int]:
        mdp = self.mdp
        if missing := [s for s in mdp.states if s not in self.chosen and mdp.actions(s)]:
            raise ModelError(f"the policy has no action for {mdp.names.listing(missing)}")
        return [self.chosen.get(state, 0) for state in mdp.states]


def _from_csv(text: str, mdp: MDP) -> list[int]:
    headings = {"state": HEADINGS["state"], "action": "(best|optimal)?action"}
    sheet = read_sheet(text, headings, ["state", "action"])
    check_policy_columns(sheet)
    choices = _Choices(
        mdp,
        labels_of(mdp.state_names, mdp.num_states, "state"),
        labels_of(mdp.action_names, mdp.num_actions, "action"),
    )
    states, actions = sheet.labels["state"], sheet.labels["action"]
    for line, state, action in zip(sheet.lines, states, actions, strict=True):
        try:
            choices.add(unescaped(state), unescaped(action))
        except ModelError as fault:
            raise at_lines([line], fault) from None
    return choices.policy()


def _from_json(text: str, mdp: MDP) -> list[int]:
    try:
        given = json.loads(text)
    except ValueError as fault:
        raise ModelError(f"this JSON is damaged or cut short: {fault}") from None
    fields: dict[str, Any] = given if isinstance(given, dict) else {"policy": given}
    if fields.get("version", VERSION) != VERSION:
        raise ModelError(f"this release reads version {VERSION} of the format; upgrade tabmdp")
    if "horizon" in fields:
        raise ModelError(PER_STAGE)
    policy = fields.get("policy")
    if not isinstance(policy, list) or not all(map(_is_whole, policy)):
        raise ModelError('"policy" must be a list with the number of an action for each state')

    return _renumbered(list(map(int, policy)), fields, mdp)


def _is_whole(number: object) -> bool:
    return type(number) is int or (type(number) is float and number.is_integer())


def _renumbered(policy: list[int], fields: dict[str, Any], mdp: MDP) -> list[int]:
    """Another file of the same model may number it otherwise, so names count where there are any.

    Integer names on one side alone may have become the other side's numbers, as in a `.csv`, or
    have been dropped, as in an `.mdp`. Only one of those readings may give a policy.
    """
    listed = fields.get("action_names")
    num_actions = len(listed) if isinstance(listed, list) else mdp.num_actions
    readings = product(
        _readings(fields, "state", len(policy), mdp.state_names, mdp.num_states),
        _readings(fields, "action", num_actions, mdp.action_names, mdp.num_actions),
    )
    found, faults = [], []
    for (their_states, states), (their_actions, actions) in readings:
        try:
            if (their_states, their_actions) == (states, actions):
                found.append(check_policy(mdp, policy))
                continue
            choices, labels = _Choices(mdp, states, actions), dict(enumerate(their_actions))
            for state, action in zip(their_states, policy, strict=True):
                choices.add(state, labels.get(action, str(action)))
            found.append(choices.policy())
        except ModelError as fault:
            faults.append(fault)
    if not found:
        raise faults[0]
    if any(other != found[0] for other in found):
        raise ModelError(
            "the result or the model has integers for names and the other has no names, so it is "
            "unclear how they match; solve the very file that you evaluate"
        )
    return found[0]


def _readings(
    fields: dict[str, Any], kind: str, listed: int, own: Sequence[Hashable] | None, size: int
) -> Iterator[tuple[list[str], list[str]]]:
    """The labels of the file's states or actions and of the model's, by name or by position."""
    theirs = from_json(fields.get(f"{kind}_names"), listed, kind)
    ours = to_json(own, kind)
    if (theirs and ours) or {type(name) for name in theirs or ours or ()} == {int}:
        yield labels_of(theirs, listed, kind), labels_of(ours, size, kind)
    if not (theirs and ours):
        yield labels_of(None, listed, kind), labels_of(None, size, kind)
