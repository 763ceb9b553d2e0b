"""Histories as the data of the page. Every number is worked out here; the page only shows them."""

import heapq
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from ..learning.curves import log_spaced
from ..pure import MDP, ModelError
from ..pure.ties import best_actions
from ..pure.utilities import lookahead
from ..results.base import followed
from ..results.result import Result
from .histories import MOST_SWEEPS, Record, Step
from .scales import Scale

MOST_ACTIONS, MOST_SUCCESSORS = 8, 6  # that one backup spells out
NUMBERS, WORK = 150_000, 1_500_000  # kept, and transitions read, in the frames of one history

Json = dict[str, Any]


class Recorder:
    """Records the states that the page shows, and the successors that their backups name."""

    def __init__(self, solved: Result, shown: Sequence[int], scale: Scale) -> None:
        self.mdp, self.gamma, self.shown, self.scale = solved.mdp, solved.gamma, shown, scale
        self.listed = {state: _worth_listing(solved, state) for state in shown}
        self.places = {state: place for place, state in enumerate(shown)}  # grows with `moves`
        self.world_moves = self.moves(self.mdp)
        numbers = 2 * len(self.places) + sum(3 + len(each) for each in self.listed.values())
        most = min(NUMBERS // numbers, WORK // (1 + sum(work(self.mdp, s) for s in shown)))
        self.unbroken = range(most // 2)  # the early steps, all of which are kept
        self.per_decade = next(
            (n for n in (100, 50, 20, 10, 5, 2) if len(log_spaced(MOST_SWEEPS, n)) <= most), 1
        )

    def solution(self, solved: Result, arrows: list[list[int]]) -> Json:
        note = f"proved to be within {solved.error_bound:.1e} of the exact utilities"
        step = Step(0, note, self.mdp, solved.utilities, solved.utilities)
        frame = self.frame(step, self.scale, arrows)
        return {"frames": [frame], "ending": "", "legend": self.scale.ends()}

    def history(self, run: Callable[[Record], None]) -> Json:
        """Each of the early steps, then ever fewer, and the last."""
        kept = {0, *self.unbroken, *log_spaced(MOST_SWEEPS, self.per_decade)}
        scale, frames, last, ending = self.scale.reaching_zero(), [], deque[Step](maxlen=1), ""

        def record(step: Step) -> None:
            last.append(step)
            if step.number in kept:
                frames.append(self.frame(step, scale))

        try:
            run(record)
        except ModelError as reason:
            ending = str(reason)
        frames += [self.frame(step, scale) for step in last if step.number not in kept]
        return {"frames": frames, "ending": ending, "legend": scale.ends()}

    def frame(self, step: Step, scale: Scale, arrows: list[list[int]] | None = None) -> Json:
        model, text = step.model, self.scale.text
        values = [step.values[state] for state in self.shown]
        frame = {
            "number": step.number,
            "note": step.note,
            "values": list(map(text, values)),
            "shades": [None if value is None else scale.shade(value) for value in values],
            "arrows": [each[:MOST_ACTIONS] for each in arrows or self._arrows(step)],
        }
        if model is not self.mdp:
            frame["moves"] = self.moves(model)
        if step.inputs:
            frame["inputs"] = [text(step.inputs[state]) for state in self.places]
            frame["backups"] = [self._backup(step, state) for state in self.shown]
        return frame

    def moves(self, model: MDP) -> list[list[Json]]:
        """For each state shown, its actions and where they may lead."""
        return [[self._move(model, s, a) for a in self._actions(model, s)] for s in self.shown]

    def _move(self, model: MDP, state: int, action: int) -> Json:
        every, paid = model.transitions(state, action), model.action_reward(state, action)
        likeliest = heapq.nlargest(MOST_SUCCESSORS, every, key=lambda move: move[0])
        return {
            "action": action,
            "paid": f"{paid:.6g}" if paid else "",
            "to": [[f"{p:.3g}", self.places.setdefault(s, len(self.places))] for p, s in likeliest],
            "more": len(every) - len(likeliest),
        }

    def _actions(self, model: MDP, state: int) -> Sequence[int]:
        return self.listed[state] if model is self.mdp else model.actions(state)

    def _backup(self, step: Step, state: int) -> list[str]:
        """The backed-up utility, the best lookahead, and then each listed action's."""
        model = step.model
        worth = {
            a: lookahead(model, state, step.inputs, a, self.gamma) for a in model.actions(state)
        }
        best = max(worth.values(), default=0.0)
        listed = map(worth.__getitem__, self._actions(model, state))
        return list(map(self.scale.text, [model.reward(state) + best, best, *listed]))

    def _arrows(self, step: Step) -> list[list[int]]:
        if step.policy is not None:
            seen, policy = step.values, step.policy
            return [[] if seen[s] is None else followed(self.mdp, policy, s) for s in self.shown]
        if not step.inputs:
            return [[] for _ in self.shown]
        return [best_actions(self.mdp, state, step.inputs, self.gamma) for state in self.shown]


def work(mdp: MDP, state: int) -> int:
    """The transitions that one backup reads."""
    return sum(len(mdp.transitions(state, action)) for action in mdp.actions(state))


def _worth_listing(solved: Result, state: int) -> list[int]:
    """The state's actions; of very many, those that turn out best."""

    def worth(action: int) -> tuple[bool, float]:
        value = lookahead(solved.mdp, state, solved.utilities, action, solved.gamma)
        return action == solved.policy[state], value

    return sorted(heapq.nlargest(MOST_ACTIONS, solved.mdp.actions(state), key=worth))
