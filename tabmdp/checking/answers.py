"""Judging a policy or utilities that a program in any language wrote to a file."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..pure import MDP, ModelError
from ..pure.utilities import lookahead
from ..results.result import Result
from ..solving import evaluate, solve
from .arithmetic import number, term, whole
from .printed import Figure

# What Matlab, NumPy and JSON put around numbers.
DECORATION = re.compile(r"^\s*(\w+\s*=|Columns? \d.*)|[#%].*|\barray\b|[][(){},;\"]")
NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?|inf|nan)", re.I | re.A)
BLANKS = ("x", "null", "none", "na")
# By default, as shares of the largest utility if that is below 1.
POLICY_TOLERANCE, UTILITY_TOLERANCE = 1e-6, 1e-3
FIVE_DIGITS = 5e-5  # the relative rounding of Matlab's display
SHOWN = 5


class Judgement(NamedTuple):
    summary: str
    wrong_states: list[int]
    details: list[str]
    hints: list[str]

    def as_json(self) -> dict[str, Any]:
        return {"verdict": "fail" if self.wrong_states else "pass", **self._asdict()}

    def __str__(self) -> str:
        lines = [f"{'FAIL' if self.wrong_states else 'pass'}  {self.summary}", *self.details]
        return "\n  ".join(lines + [f"hint: {hint}" for hint in self.hints])


def parse_figures(text: str, mdp: MDP) -> list[Figure]:
    """A number for each state, or an X where there is nothing to say."""
    figures = []
    for line_number, line in enumerate(text.replace("−", "-").splitlines(), 1):
        for word in DECORATION.sub(" ", line).split():
            if word.lower() not in BLANKS and not NUMBER.fullmatch(word):
                raise ModelError(f"line {line_number}: {word[:40]!r} is not a number or an X")
            figures.append(Figure.of("X" if word.lower() in BLANKS else word))
    if len(figures) != mdp.num_states:
        commas = "; a comma separates numbers, so write 0.5, not 0,5" if "," in text else ""
        raise ModelError(f"it has {len(figures):,} numbers for {mdp.num_states:,} states{commas}")
    return figures


class Judge:
    """`base` is the number of the first state and action, in the file and in the verdict."""

    def __init__(self, mdp: MDP, gamma: float | None, tolerance: float | None, base: int) -> None:
        self.mdp, self.tolerance, self.base = mdp, tolerance, base
        optimum, self.error = _finely(lambda accuracy: solve(mdp, gamma, accuracy), tolerance)
        self.gamma, self.truth = optimum.gamma, optimum.utilities
        self.open = [state for state in self.mdp.states if not self.mdp.is_wall(state)]
        self.deciding = [state for state in self.open if self.mdp.actions(state)]
        sizes = (abs(self.truth[state]) for state in self.open)
        self.scale = min(1.0, max(filter(math.isfinite, sizes), default=0.0) or 1.0)

    def policy(self, figures: Sequence[Figure]) -> Judgement:
        policy = self._actions(figures, self.base)
        if lacking := [s for s in self.deciding if policy[s] not in self.mdp.actions(s)]:
            summary = f"the policy's action does not exist in {self._count(lacking)}"
            details = [
                f"state {s + self.base} has the actions {self._listed(self.mdp.actions(s))}, "
                f"not {number(figures[s].value)}"
                for s in lacking[:SHOWN]
            ]
            return self._judgement(summary, lacking, details, self._other_base(figures))

        own, error = _finely(lambda to: evaluate(self.mdp, policy, self.gamma, to), self.tolerance)
        allowed = (self.tolerance or POLICY_TOLERANCE * self.scale) + self.error + error
        losing = [s for s in self.deciding if own.utilities[s] < self.truth[s] - allowed]
        if not losing:
            return Judgement(f"the policy is optimal, to within {allowed:.2g}", [], [], [])
        # A state also loses by another's mistake. At γ = 1 tied actions may never finish.
        gaps = {s: self.truth[s] - self._worth(s, policy[s], self.truth) for s in losing}
        wrong = [s for s in losing if gaps[s] > 2 * self.error + 1e-12 * abs(self.truth[s])]
        details = [
            f"state {s + self.base}: action {policy[s] + self.base} is worth "
            f"{number(self.truth[s] - gaps[s])}, but action {self._best(s, self.truth) + self.base}"
            f" is worth {number(self.truth[s])}"
            for s in sorted(wrong, key=gaps.__getitem__, reverse=True)[:SHOWN]
        ]
        worst = max(losing, key=lambda s: self.truth[s] - own.utilities[s])
        details.append(
            f"from state {worst + self.base} the policy earns {number(own.utilities[worst])}, "
            f"and the best one {number(self.truth[worst])}"
        )
        hints = self._other_base(figures) if wrong else ["its actions tie, but it never finishes"]
        summary = f"the policy is not optimal in {self._count(wrong or losing)}"
        return self._judgement(summary, wrong or losing, details, hints)

    def utilities(self, figures: Sequence[Figure]) -> Judgement:
        allowed = (self.tolerance or UTILITY_TOLERANCE * self.scale) + self.error
        values = [figure.value for figure in figures]
        # A 1 among numbers of three places has only lost its zeros. But with a fixed count of
        # significant digits, a large number does have fewer places.
        finest = min(filter(None, (figures[s].rounding for s in self.open)), default=0.0)
        margins = [
            allowed + max(finest, min(f.rounding, FIVE_DIGITS * abs(f.value))) for f in figures
        ]
        wrong = [s for s in self.open if not _within(values[s], self.truth[s], margins[s])]
        allowed += finest
        if not wrong:
            return Judgement(f"the utilities are optimal, to within {allowed:.2g}", [], [], [])

        details = [
            f"state {s + self.base}: {number(values[s])}, not {number(self.truth[s])}"
            for s in wrong[:SHOWN]
        ]
        if all(math.isfinite(values[s]) for s in self.open):
            details.append(self._largest_residual(values))
        are_whole = all(whole(values[s]) == values[s] for s in self.open)
        hints = ["they are all whole numbers"] if are_whole else []
        summary = f"the utilities are off by more than {allowed:.2g} in {self._count(wrong)}"
        return self._judgement(summary, wrong, details, hints)

    def _largest_residual(self, values: Sequence[float]) -> str:
        """Where the numbers least agree with each other is where to look for the fault."""

        def backup(state: int) -> float:
            actions = self.mdp.actions(state)
            return max(
                (self._worth(state, a, values) for a in actions), default=self.mdp.reward(state)
            )

        state = max(self.open, key=lambda s: abs(backup(s) - values[s]))
        reward, after = self.mdp.reward(state), backup(state)
        return (
            f"a backup from these numbers changes state {state + self.base} most: R + best "
            f"lookahead = {number(reward)} + {term(after - reward)} = {number(after)}, "
            f"not {number(values[state])}"
        )

    def _actions(self, figures: Sequence[Figure], base: int) -> list[int]:
        """-1 for what is no action at all."""
        values = (f.value - base if self.mdp.actions(s) else 0.0 for s, f in enumerate(figures))
        return [int(value) if value.is_integer() else -1 for value in values]

    def _other_base(self, figures: Sequence[Figure]) -> list[str]:
        policy = self._actions(figures, 1 - self.base)
        if not all(policy[state] in self.mdp.actions(state) for state in self.deciding):
            return []
        own = self._actions(figures, self.base)
        is_likelier = sum(
            (policy[s] == (best := self._best(s, self.truth))) - (own[s] == best)
            for s in self.deciding
        )
        advice = (
            "from 0; drop --one-based" if self.base else "from 1, as in Matlab; add --one-based"
        )
        return [f"the actions seem to count {advice}"] if is_likelier > 0 else []

    def _worth(self, state: int, action: int, utilities: Sequence[float]) -> float:
        return self.mdp.reward(state) + lookahead(self.mdp, state, utilities, action, self.gamma)

    def _best(self, state: int, utilities: Sequence[float]) -> int:
        return max(self.mdp.actions(state), key=lambda a: self._worth(state, a, utilities))

    def _listed(self, actions: Sequence[int]) -> str:
        return ", ".join(str(action + self.base) for action in actions)

    def _count(self, states: Sequence[int]) -> str:
        return f"{len(states):,} of {len(self.open):,} states"

    def _judgement(
        self, summary: str, wrong: Sequence[int], details: list[str], hints: list[str]
    ) -> Judgement:
        return Judgement(summary, [state + self.base for state in wrong], details, hints)


def _within(value: float, truth: float, allowed: float) -> bool:
    return value == truth or abs(value - truth) <= allowed


def _finely(
    compute: Callable[[float | None], Result], tolerance: float | None
) -> tuple[Result, float]:
    """A result and its error: well within the tolerance, unless rounding forbids that."""
    accuracy = min(1e-9, (tolerance or 1) / 100)
    try:
        return compute(accuracy), accuracy
    except ModelError:
        result = compute(None)
        return result, result.error_bound
