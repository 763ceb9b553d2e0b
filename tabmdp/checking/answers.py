"""Judging a policy or utilities that a program in any language worked out."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

from ..pure import MDP, ModelError
from ..pure.guards.checks import check_positive
from ..pure.utilities import lookahead
from ..results.named import action_names
from ..results.result import Result
from ..solving import discount, evaluate, solve
from .arithmetic import number, term, vector, whole
from .orders import Order, is_cat_and_mouse, likeliest
from .printed import Figure

# By default, as shares of the largest utility if that is below 1.
POLICY_TOLERANCE, UTILITY_TOLERANCE, LEARNER_TOLERANCE = 1e-6, 1e-3, 0.05
FIVE_DIGITS = 5e-5  # the relative rounding of Matlab's display
SHOWN = 5
Figures = Sequence[Figure]
Answers = Mapping[str, Figures]
Fits = Callable[[int, int], bool]  # whether the answer is right in a state, given an action


class Judgement(NamedTuple):
    summary: str
    wrong_states: list[int]
    details: list[str]
    hints: list[str]
    gamma: float
    rho: float
    order: str | None  # in which cat and mouse was read

    def as_json(self) -> dict[str, Any]:
        return {"verdict": "fail" if self.wrong_states else "pass", **self._asdict()}

    def __str__(self) -> str:
        lines = [f"{'FAIL' if self.wrong_states else 'pass'}  {self.summary}"]
        lines += [f"read with {self.order}"] if self.order else []
        return "\n  ".join(lines + self.details + [f"hint: {hint}" for hint in self.hints])


def judge(
    mdp: MDP, answers: Answers, gamma: float | None, tolerance: float | None, base: int
) -> dict[str, Judgement]:
    """Of `policy` and `utilities`; the latter as the value of `value_of`, if that is given."""
    if "value_of" in answers and "utilities" not in answers:
        raise ModelError("a policy's value is judged on utilities, so give those too")
    if tolerance is not None:
        check_positive("the tolerance", tolerance)

    def judged(mdp: MDP, what: str) -> Judgement:
        each, figures = Judge(mdp, gamma, tolerance, base), answers[what]
        return each.policy(figures) if what == "policy" else each.utilities(figures, followed)

    followed = answers.get("value_of")
    judgements = {what: judged(mdp, what) for what in ("policy", "utilities") if what in answers}
    for what, found in judgements.items():
        if found.wrong_states and is_cat_and_mouse(mdp):
            others = (rho for rho in dict.fromkeys([1 - mdp.rho, 1, 0.5, 0]) if rho != mdp.rho)
            fits = (r for r in others if not judged(mdp.with_adversary(r), what).wrong_states)
            if (rho := next(fits, None)) is not None:
                found.hints[:] = [f"this is the right answer for rho {rho:g}"]
    return judgements


class Judge:
    """`base` is the number of the first state and action, in the answer and in the verdict."""

    def __init__(self, mdp: MDP, gamma: float | None, tolerance: float | None, base: int) -> None:
        self.mdp, self.gamma, self.tolerance, self.base = mdp, discount(mdp, gamma), tolerance, base
        self.order = Order(mdp.states, range(mdp.num_actions))
        self.open = [state for state in mdp.states if not mdp.is_wall(state)]
        self.deciding = [state for state in self.open if mdp.actions(state)]

    def policy(self, figures: Figures) -> Judgement:
        optimum, error = self._solved()
        truth, base = optimum.utilities, self._base_of(figures)
        allowed = self._allowed(POLICY_TOLERANCE, truth) + error
        gap = cache(lambda state, action: truth[state] - self._worth(state, action, truth))
        fits = cache(lambda state, action: gap(state, action) <= allowed + error)
        self._find_order(figures, lambda order: fits)
        policy, other = self._actions(figures, base), self._actions(figures, 1 - base)
        advice = "from 0; drop" if self.base else "from 1, as in Matlab; add"
        is_other = all(other[s] in self.mdp.actions(s) and fits(s, other[s]) for s in self.deciding)
        hints = [f"it is right if the actions count {advice} --one-based"] if is_other else []
        if lacking := self._lacking(figures, base):
            details = list(lacking.values())[:SHOWN]
            return self._judgement("the policy's action does not exist", [*lacking], details, hints)

        own, own_error = self._solved(policy)
        earned, allowed = own.utilities, allowed + own_error
        if not (losing := [s for s in self.deciding if earned[s] < truth[s] - allowed]):
            return self._judgement(f"the policy is optimal, to within {allowed:.2g}", [], [], [])
        # A state also loses by another's mistake. At γ = 1 tied actions may never finish.
        wrong = [s for s in losing if gap(s, policy[s]) > 2 * error + 1e-12 * abs(truth[s])]
        details = [
            f"{self._state(s)}: {self._action(policy[s])} is worth "
            f"{number(truth[s] - gap(s, policy[s]))}, but {self._action(optimum.policy[s])} is "
            f"worth {number(truth[s])}"
            for s in sorted(wrong, key=lambda s: gap(s, policy[s]), reverse=True)[:SHOWN]
        ]
        worst = max(losing, key=lambda s: truth[s] - earned[s])
        earnings = f"earns {number(earned[worst])}, and the best one {number(truth[worst])}"
        details.append(f"from {self._state(worst)} the policy {earnings}")
        hints += ["its actions tie, but it never finishes"] if not wrong and self.gamma == 1 else []
        return self._judgement("the policy is not optimal", wrong or losing, details, hints)

    def utilities(self, figures: Figures, followed: Figures | None) -> Judgement:
        # A 1 among numbers of three places has only lost its zeros. But with a fixed count of
        # significant digits, a large number does have fewer places.
        finest = min(filter(None, (figures[s].rounding for s in self.open)), default=0.0)

        def fits(figure: Figure, value: float, allowed: float) -> bool:
            rounding = max(finest, min(figure.rounding, FIVE_DIGITS * abs(figure.value)))
            return figure.value == value or abs(figure.value - value) <= allowed + rounding

        def is_consistent(order: Order) -> Fits:
            own, values = order.of(figures), [figure.value for figure in order.of(figures)]
            slack = 2 * (self.tolerance or UTILITY_TOLERANCE) + finest
            return lambda s, a: fits(own[s], self._worth(s, a, values), slack)

        def count(order: Order) -> list[list[int]]:
            pairs = zip(order.of(figures), result.utilities, strict=True)
            return [[sum(fits(*pair, self.tolerance or UTILITY_TOLERANCE) for pair in pairs)]]

        if followed:
            self._find_order(followed, is_consistent)
            for lack in self._lacking(followed, base := self._base_of(followed)).values():
                raise ModelError(f"in the policy, {lack}{'' if base else '; is it --one-based?'}")
            result, error = self._solved(self._actions(followed, base))
        else:
            result, error = self._solved()
            self.order = likeliest(self.mdp, count)
        figures, truth = self.order.of(figures), result.utilities
        values = [figure.value for figure in figures]
        unseen = self._unvisited(values, result, is_fixed=bool(followed))
        allowed = self._allowed(LEARNER_TOLERANCE if unseen else UTILITY_TOLERANCE, truth) + error
        judged, what = sorted({*self.open} - unseen), "the policy's" if followed else "optimal"
        wrong = [s for s in judged if not fits(figures[s], truth[s], allowed)]
        details = [f"{self._state(s)}: {values[s]:.7g}, not {truth[s]:.7g}" for s in wrong[:SHOWN]]
        if unseen:
            listed = vector(self.order.places[s] + self.base for s in sorted(unseen))
            details.append(f"taken for a learner's estimates; no trial visits the states {listed}")
        elif wrong and all(math.isfinite(values[s]) for s in judged):
            details.append(self._largest_residual(values, result.policy if followed else None))
        is_whole = bool(wrong) and all(whole(values[s]) == values[s] for s in judged)
        summary = "off by more than" if wrong else f"{what}, to within"
        summary = f"the utilities are {summary} {allowed + finest:.2g}"
        hints = ["they are all whole numbers"] if is_whole else []
        return self._judgement(summary, wrong, details, hints)

    def _unvisited(self, values: Sequence[float], result: Result, is_fixed: bool) -> set[int]:
        """The states that the policy cannot reach, if all are at 0, as a learner leaves them."""
        mdp, blank = self.mdp, {s for s in self.open if values[s] == 0 or math.isnan(values[s])}
        if all(abs(result.utilities[s]) < UTILITY_TOLERANCE for s in blank):
            return set()
        unseen = set(self.open) - set(reached := [state for _, state in mdp.starts()])
        for s in filter(mdp.actions, reached):
            actions = [result.policy[s]] if is_fixed else result.optimal_actions(s)
            rows = [{to for _, to in mdp.transitions(s, a)} for a in actions or [result.policy[s]]]
            reached += (new := min(rows, key=lambda row: len(row & blank)) & unseen)
            unseen -= new
        return unseen if unseen <= blank else set()

    def _largest_residual(self, values: Sequence[float], policy: Sequence[int] | None) -> str:
        """Where the numbers least agree with each other is where to look for the fault."""

        def backup(s: int) -> float:
            actions = [a for a in self.mdp.actions(s) if not policy or a == policy[s]]
            return max((self._worth(s, a, values) for a in actions), default=self.mdp.reward(s))

        state = max(self.open, key=lambda s: abs(backup(s) - values[s]))
        reward, after = self.mdp.reward(state), backup(state)
        return (
            f"a backup from these numbers changes {self._state(state)} most: R + lookahead = "
            f"{number(reward)} + {term(after - reward)} = {number(after)}, not {values[state]:.7g}"
        )

    def _find_order(self, policy: Figures, test: Callable[[Order], Fits]) -> None:
        def counts(order: Order) -> list[list[int]]:
            fits, every, base = test(order), range(self.mdp.num_actions), self._base_of(policy)
            chosen = [figure.value - base for figure in order.of(policy)]
            groups = [[s for s in self.deciding if chosen[s] == label] for label in every]
            return [[sum(fits(s, action) for s in group) for action in every] for group in groups]

        self.order = likeliest(self.mdp, counts)

    def _base_of(self, policy: Figures) -> int:
        """A mouse with an action 5 and none numbered 0 counts from 1, whatever was said."""
        used = {figure.value for figure in policy}
        return int(self.base or (is_cat_and_mouse(self.mdp) and 5 in used and 0 not in used))

    def _actions(self, figures: Figures, base: int) -> list[int]:
        """-1 for what is no action at all."""
        meanings = {float(label + base): action for label, action in enumerate(self.order.actions)}
        chosen = enumerate(self.order.of(figures))
        return [meanings.get(f.value, -1) if self.mdp.actions(s) else 0 for s, f in chosen]

    def _lacking(self, figures: Figures, base: int) -> dict[int, str]:
        """What to say of each state in which the policy's entry is none of its actions."""
        policy, given, has = self._actions(figures, base), self.order.of(figures), self.mdp.actions
        return {
            s: f"{self._state(s)} has the actions {vector(a + base for a in has(s))}, "
            f"not {given[s].value:g}"
            for s in self.deciding
            if policy[s] not in has(s)
        }

    def _worth(self, state: int, action: int, utilities: Sequence[float]) -> float:
        return self.mdp.reward(state) + lookahead(self.mdp, state, utilities, action, self.gamma)

    def _allowed(self, share: float, truth: Sequence[float]) -> float:
        sizes = filter(math.isfinite, (abs(truth[state]) for state in self.open))
        return self.tolerance or share * min(1.0, max(sizes, default=0.0) or 1.0)

    def _state(self, state: int) -> str:
        names, label = self.mdp.state_names, self.order.places[state] + self.base
        return f"state {label}{f' {names[state]!r}' if names else ''}"

    def _action(self, action: int) -> str:
        name = f" ({action_names(self.mdp)[action]})" if self.order.wording else ""
        return f"action {self.order.actions.index(action) + self.base}{name}"

    def _judgement(
        self, summary: str, wrong: Sequence[int], details: list[str], hints: list[str]
    ) -> Judgement:
        summary += f" in {len(wrong):,} of {len(self.open):,} states" if wrong else ""
        rho = f" and rho {self.mdp.rho:g}" if self.mdp.rho < 1 or is_cat_and_mouse(self.mdp) else ""
        states = sorted(self.order.places[state] + self.base for state in wrong)
        summary, order = f"{summary}, at gamma {self.gamma:g}{rho}", self.order.wording or None
        return Judgement(summary, states, details, hints, self.gamma, self.mdp.rho, order)

    def _solved(self, policy: Sequence[int] = ()) -> tuple[Result, float]:
        """A result and its error: well within the tolerance, unless rounding forbids that."""
        compute = partial(evaluate, self.mdp, policy) if policy else partial(solve, self.mdp)
        with suppress(ModelError):
            return compute(self.gamma, error := min(1e-9, (self.tolerance or 1) / 100)), error
        return (result := compute(self.gamma)), result.error_bound
