"""Histories as the data of the page. Every number is worked out here; the page only shows them."""

import math
from collections.abc import Callable, Sequence

from ..learning.curves import log_spaced
from ..pure import ModelError
from ..pure.ties import best_actions
from ..results.base import followed
from ..results.result import Result
from .backups import MOST_ACTIONS, Backups, Json, work
from .histories import MOST_SWEEPS, Record, Step
from .scales import Scale
from .scenes import scale_of

NUMBERS, WORK = 120_000, 1_000_000  # kept, and transitions read, in the frames of one tab


class Recorder:
    """Makes frames of the states that the page shows, all on the solution's colour scale."""

    def __init__(self, solved: Result, shown: Sequence[int]) -> None:
        self.mdp, self.gamma, self.shown = solved.mdp, solved.gamma, shown
        self.scale, self.backups = scale_of(solved.scene(), shown), Backups(solved, shown)
        listed = self.backups.listed.values()
        self.actions = set[int]().union(*listed)  # all that the page must name; it grows
        numbers = 2 * len(self.backups.places) + sum(3 + len(each) for each in listed)
        self.most = min(NUMBERS // numbers, WORK // (1 + sum(work(self.mdp, s) for s in shown)))
        self.per_decade = next(
            (n for n in (100, 50, 20, 10, 5, 2) if len(log_spaced(MOST_SWEEPS, n)) <= self.most), 1
        )

    def solution(self, solved: Result) -> Json:
        """Of this model or a variant of it, whose utilities may need a scale of their own."""
        note = f"The utilities are proved to within {solved.error_bound:.1e}."
        step = Step(0, note, solved.mdp, solved.utilities, solved.utilities)
        scale = scale_of(solved.scene(), self.shown)
        arrows = [_optimal(solved, state) for state in self.shown]
        return self._frame(step, solved.gamma, scale, arrows) | {"legend": scale.ends()}

    def history(self, run: Callable[[Record], None]) -> Json:
        """Each of the early steps, then ever fewer, and the last."""
        kept = {0, *range(self.most // 2), *log_spaced(MOST_SWEEPS, self.per_decade)}
        frames, latest = list[Json](), list[Step]()  # the steps that bear the latest number
        history: Json = {"frames": frames, "ending": ""}

        def keep(step: Step) -> None:
            before = frames[-1]["arrows"] if step.stage == "improve" and frames else None
            frames.append(self._frame(step, self.gamma, self.scale, self._arrows(step), before))
            if step.experience and step.policy:
                frames[-1]["learned"] = self.backups.learned(step, step.experience)
                if len(frames) == 1:
                    history["chances"] = self.backups.true_chances(step.policy, step.experience)

        def record(step: Step) -> None:
            latest[:] = [each for each in latest if each.number == step.number]
            if step.number in kept or step.experience:  # an agent's counts cannot wait
                keep(step)
            else:
                latest.append(step)

        try:
            run(record)
        except ModelError as reason:
            history["ending"] = str(reason)
        for step in latest:
            keep(step)
        return history

    def _frame(
        self,
        step: Step,
        gamma: float,
        scale: Scale,
        arrows: list[list[int]],
        before: list[list[int]] | None = None,
    ) -> Json:
        values = [step.values[state] for state in self.shown]
        arrows = [each[:MOST_ACTIONS] for each in arrows]
        self.actions.update(*arrows)
        frame = {
            "number": step.number,
            "stage": step.stage,
            "note": step.note,
            "values": list(map(scale.text, values)),
            "shades": [None if value is None else scale.shade(value) for value in values],
            "arrows": arrows,
        }
        needed = [new[:1] + old[:1] for new, old in zip(arrows, before or arrows, strict=True)]
        return frame | (self.backups.at(step, gamma, needed, scale.text) if step.inputs else {})

    def _arrows(self, step: Step) -> list[list[int]]:
        if step.policy is not None:
            seen, policy = step.values, step.policy
            return [[] if seen[s] is None else followed(self.mdp, policy, s) for s in self.shown]
        if not step.inputs:
            return [[] for _ in self.shown]
        return [best_actions(self.mdp, state, step.inputs, self.gamma) for state in self.shown]


def _optimal(solved: Result, state: int) -> list[int]:
    """Where gains are endless, every action that surely keeps them so: AIMA's R(s) > 0."""
    mdp, utilities = solved.mdp, solved.utilities
    endless = [
        action
        for action in (mdp.actions(state) if utilities[state] == math.inf else ())
        if all(utilities[to] == math.inf for _, to in mdp.transitions(state, action))
    ]
    return endless or solved.optimal_actions(state)
