"""`tabmdp.check`: answers and functions written in Python."""

import ctypes
import inspect
import math
import re
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from numbers import Real
from typing import Any

from ..arguments import check_model
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_positive
from ..results.named import action_names, numbering, state_names, unknown_state
from . import reports
from .answers import judge
from .calls import UNSET_ACTION, Call, Candidate, Outcome, Returned
from .examining import examine
from .printed import Figure
from .specimens import World
from .verdicts import Failure, Verdict

SECONDS, LARGE_SECONDS = 3, 60  # by the clock, for one world
KINDS = {
    "calc_eu": "calc_eu|^expected_util",
    "calc_meu": "calc_meu",
    "policy_evaluation": "pol.*eval|eval.*pol",
    "value_iteration": "val.*iter",
    "policy_iteration": "pol.*iter",
}
PARAMETERS = {
    "mdp": "mdp|p_mdp|model|world|m",
    "P": "p|t|transitions?",
    "R": "r|rewards?",
    "gamma": "gamma|discount(_factor)?|g",
    "epsilon": "eps(ilon)?",
    "theta": "theta|tol(erance)?|threshold",
    "policy": "policy|pi",
    "utilities": "u|v|utilities|values",
    "state": "s|state",
    "action": "a|action",
}


@dataclass(frozen=True, repr=False)
class Report:
    """True if all passed. It prints as the command does, and `details` is the command's JSON."""

    passed: bool
    text: str
    details: dict[str, Any]

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.text


def check(
    subject: MDP | Callable[..., Any],
    kind: str | None = None,
    *,
    utilities: Any = None,
    policy: Any = None,
    value_of: Any = None,
    gamma: float | None = None,
    tolerance: float | None = None,
    one_based: bool = False,
) -> Report:
    """Judges utilities or a policy for a model, or a function on the checker's worlds.

    Answers are lists, arrays, or dicts by state name or number. With `value_of`, the utilities are
    judged as that policy's. A function's `kind`, such as "value_iteration", is by default its name.
    """
    answers = {"utilities": utilities, "policy": policy, "value_of": value_of}
    answers = {what: answer for what, answer in answers.items() if answer is not None}
    if callable(subject):
        if answers or gamma is not None or tolerance is not None or one_based:
            raise ModelError("a function is tried on the checker's own worlds; give it alone")
        function = Function(subject, kind)
        failure = examine(function)
        verdict = Verdict("fail" if failure else "pass", "Python", function.remarks, failure)
        text = reports.in_full({function.subject: verdict})
        return Report(not failure, text, {function.subject: reports.as_json(verdict)})

    check_model(subject)
    if not answers or kind is not None:
        raise ModelError("with a model, give utilities=... or policy=..., by keyword")
    if tolerance is not None:
        check_positive("the tolerance", tolerance)
    base, figures = int(one_based), {}
    for what, answer in answers.items():
        numbers = _numbers(subject, answer, what != "utilities", base)
        figures[what] = [Figure.of(repr(value)) for value in numbers]
    found = judge(subject, figures, gamma, tolerance, base)
    details = {what: judgement.as_json() for what, judgement in found.items()}
    passed = not any(judgement.wrong_states for judgement in found.values())
    return Report(passed, "\n".join(map(str, found.values())), details)


def _numbers(mdp: MDP, answer: Any, is_policy: bool, base: int = 0) -> list[float]:
    """One for each state, with NaN where there is none. A name goes before a number."""
    what, names = "the policy" if is_policy else "the utilities", state_names(mdp)
    if callable(answer):
        answer = [answer(names[s]) if mdp.actions(s) or not is_policy else None for s in mdp.states]
    elif isinstance(answer, Mapping):
        states = numbering(names) if mdp.state_names else {}
        if not states.keys() >= answer.keys():
            numbers: dict[Any, int] = {state + base: state for state in mdp.states}
            if strange := [key for key in answer if key not in numbers and key not in states]:
                raise unknown_state(mdp, strange[0])
            states |= numbers
        given = {states[key]: value for key, value in answer.items()}
        answer = [given.get(state) for state in mdp.states]
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    if not isinstance(answer, Sequence) or isinstance(answer, str):
        raise ModelError(f"{what} must be a list, an array or a dict, not {answer!r:.40}")
    while len(answer) != mdp.num_states and answer and all(isinstance(r, list) for r in answer):
        is_board = mdp.shape == (len(answer[0]), len(answer))  # rows, as the board is drawn
        answer = [x for line in (zip(*answer, strict=False) if is_board else answer) for x in line]
    if len(answer) != mdp.num_states:
        raise ModelError(f"{what}: {len(answer):,} entries for {mdp.num_states:,} states")

    actions = numbering(action_names(mdp)) if is_policy and mdp.action_names else {}
    numbers_ = []
    for state, entry in enumerate(answer):
        entry = entry[0] if isinstance(entry, list) and len(entry) == 1 else entry  # a column
        with suppress(TypeError):
            entry = actions[entry] + base if entry in actions else entry
        is_idle = mdp.is_wall(state) or (is_policy and not mdp.actions(state))
        if not (entry is None or is_idle or isinstance(entry, Real)):
            known = f", nor one of {list(actions)[:8]}" * bool(actions)
            raise ModelError(
                f"{what}: {entry!r:.40}, in {mdp.names.state(state)}, is no number{known}"
            )
        numbers_.append(float(entry) if isinstance(entry, Real) else math.nan)
    return numbers_


class OutOfTime(BaseException):
    """Raised inside a function that runs too long."""


class Function(Candidate):
    """A Python function, whose parameters' names say what to pass."""

    def __init__(self, function: Callable[..., Any], kind: str | None) -> None:
        name = kind or getattr(function, "__name__", "")
        if not (kinds := [k for k, pattern in KINDS.items() if re.search(pattern, name, re.I)]):
            raise ModelError(
                f"say what the function is, as check(function, kind): {', '.join(KINDS)}"
            )
        self.function, self.roles, source = function, dict[str, inspect.Parameter](), ""
        for parameter in inspect.signature(function).parameters.values():
            roles = [
                r for r, names in PARAMETERS.items() if re.fullmatch(names, parameter.name, re.I)
            ]
            if roles and roles[0] not in self.roles:
                self.roles[roles[0]] = parameter
            elif parameter.default is parameter.empty and "VAR" not in parameter.kind.name:
                known = ", ".join(PARAMETERS)
                raise ModelError(f"what is the parameter {parameter.name}? The known are {known}")
        with suppress(OSError, TypeError):
            source = inspect.getsource(function)
        super().__init__(kinds[0], source, source)
        self.threshold = 0.0 if self.roles.keys() & {"epsilon", "theta"} else 1e-3

    def call(self, world: World, calls: Sequence[Call]) -> Outcome:
        seconds = LARGE_SECONDS if world.name == "16x4" else SECONDS
        thread, interrupt = threading.get_ident(), ctypes.pythonapi.PyThreadState_SetAsyncExc
        timer = threading.Timer(
            seconds, interrupt, [ctypes.c_ulong(thread), ctypes.py_object(OutOfTime)]
        )
        answers, trouble = [], None
        try:
            try:
                timer.start()
                for call in calls:
                    answers.append(self._answer(world.mdp, call))
            finally:
                timer.cancel()
                timer.join()
        except OutOfTime:
            trouble = Failure("hang", f"it was still running after {seconds} s")
        except (Exception, SystemExit) as fault:
            file = getattr(getattr(self.function, "__code__", None), "co_filename", None)
            frames = [f for f in traceback.extract_tb(fault.__traceback__) if f.filename == file]
            where = f"line {frames[-1].lineno}" if frames else None
            trouble = Failure("crash", f"{type(fault).__name__}: {fault}", where)
        return Outcome(answers, trouble)

    def _answer(self, mdp: MDP, call: Call) -> Returned:
        zeros, gamma = [0] * mdp.num_states, call.gamma or 1.0
        is_exact = self.subject == "value_iteration"
        given = call._asdict() | {
            "mdp": replace(mdp, gamma=gamma),
            "theta": call.epsilon * ((1 - gamma) / gamma if is_exact else 1),
            "utilities": list(call.utilities or map(float, zeros)),
            "policy": list(call.policy or zeros),
        }
        if "P" in self.roles:  # an action that a state lacks acts as its first
            table = [[[0.0] * mdp.num_states for _ in mdp.states] for _ in range(mdp.num_actions)]
            for a, rows in enumerate(table):
                for s in filter(mdp.actions, mdp.states):
                    for chance, to in mdp.transitions(s, _available(mdp, s, a)):
                        rows[s][to] = chance
            given |= {"P": table, "R": list(map(mdp.reward, mdp.states))}
            with suppress(ImportError):
                array = import_module("numpy").array
                given |= {role: array(given[role]) for role in ("P", "R", "utilities", "policy")}
        passed = {p: given[role] for role, p in self.roles.items()}
        first = [passed.pop(p) for p in list(passed) if p.kind == p.POSITIONAL_ONLY]
        result = self.function(*first, **{p.name: value for p, value in passed.items()})

        if self.subject.startswith("calc_"):
            value, action = result if self.subject == "calc_meu" else (result, 0)
            action = UNSET_ACTION if action is None else int(action)
            return Returned(
                float(value),
                _available(mdp, call.state, action) if "P" in given else action,
                [],
                [],
            )
        plans = self.subject == "policy_iteration"
        parts = (
            result if isinstance(result, tuple) and not isinstance(result[0], Real) else [result]
        )
        parts = [given["policy" if plans else "utilities"]] if result is None else parts
        # Of utilities and a policy, in either order, the policy is the one without fractions.
        parts = sorted((p for p in parts if not isinstance(p, Real)), key=_has_fractions)
        numbers = _numbers(mdp, (parts or [result])[0 if plans else -1], plans)
        policy = [int(a) if a.is_integer() else UNSET_ACTION for a in numbers]
        if "P" in given:
            policy = [_available(mdp, s, action) for s, action in enumerate(policy)]
        return Returned(0.0, 0, numbers, policy)


def _available(mdp: MDP, state: int, action: int) -> int:
    actions = mdp.actions(state) or [action]
    return action if action in actions or action not in range(mdp.num_actions) else actions[0]


def _has_fractions(part: Any) -> bool:
    values = part.values() if isinstance(part, Mapping) else part
    return any(isinstance(v, Real) and v % 1 != 0 for v in values)
