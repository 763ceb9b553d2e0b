"""`tabmdp.check`: answers and functions written in Python."""

import ctypes
import inspect
import math
import re
import threading
from collections.abc import Callable, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import product
from numbers import Real
from typing import Any

from ..arguments import check_model
from ..pure import MDP, ModelError
from ..results.named import action_names, numbering, state_names, unknown_state
from . import reports
from .answers import judge
from .examining import TESTS, examine
from .printed import Figure
from .specimens import World
from .verdicts import Call, Candidate, Failure, Outcome, Verdict

SECONDS, LARGE_SECONDS = 3, 60  # by the clock, for one world
PARAMETERS = re.compile(
    "(?P<mdp>mdp|p_mdp|model|world)|(?P<P>p|t|transitions?)|(?P<R>r|rewards?)|(?P<state>s|state)"
    "|(?P<gamma>gamma|discount)|(?P<epsilon>eps|epsilon)|(?P<theta>theta|tol|tolerance|threshold)"
    "|(?P<policy>policy|pi)|(?P<utilities>u|v|utilities|values)|(?P<action>a|action)",
    re.I,
)


@dataclass(frozen=True, repr=False)
class Report:
    """True if all passed. It prints as the command does, and `details` is the command's JSON."""

    text: str
    details: dict[str, Any]

    def __bool__(self) -> bool:
        return all(entry["verdict"] == "pass" for entry in self.details.values())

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
    given = {"utilities": utilities, "policy": policy, "value_of": value_of}
    given = {what: answer for what, answer in given.items() if answer is not None}
    if callable(subject) and not given and (gamma, tolerance, one_based) == (None, None, False):
        name = kind or str(getattr(subject, "__name__", ""))
        if not (name := next((known for known in TESTS if known in name), "")):
            raise ModelError(f"call check(function, kind), with a kind from {', '.join(TESTS)}")
        failure = examine(function := Function(name, subject), TESTS[name])
        verdict = Verdict("fail" if failure else "pass", "Python", function.remarks, failure)
        return Report(reports.in_full({name: verdict}), {name: reports.as_json(verdict)})
    if callable(subject) or kind or not given:
        raise ModelError("check a function alone, or a model with utilities=... or policy=...")
    check_model(subject)
    numbers = {w: _numbers(subject, a, w != "utilities", int(one_based)) for w, a in given.items()}
    figures = {what: [Figure.of(repr(x)) for x in each] for what, each in numbers.items()}
    found = judge(subject, figures, gamma, tolerance, int(one_based))
    return Report("\n".join(map(str, found.values())), {w: j.as_json() for w, j in found.items()})


def _numbers(mdp: MDP, answer: Any, is_policy: bool, base: int = 0) -> list[float]:
    """One for each state, with NaN where there is none. A name goes before a number."""
    what, names = "the policy" if is_policy else "the utilities", state_names(mdp)
    judged = [s for s in mdp.states if (mdp.actions(s) if is_policy else not mdp.is_wall(s))]
    if callable(answer):
        answer = {names[s] if mdp.state_names else s + base: answer(names[s]) for s in judged}
    if isinstance(answer, Mapping):
        states = {s + base: s for s in mdp.states} | numbering(mdp.state_names or ())
        for strange in answer.keys() - states.keys():
            raise unknown_state(mdp, strange)
        answer = list(map({states[key]: value for key, value in answer.items()}.get, mdp.states))
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    while isinstance(answer, list) and answer and all(isinstance(row, list) for row in answer):
        is_board = mdp.shape == (len(answer[0]), len(answer))  # rows, as the board is drawn
        answer = [x for line in (zip(*answer, strict=False) if is_board else answer) for x in line]
    if not isinstance(answer, list | tuple) or len(answer) != mdp.num_states:
        raise ModelError(f"{what} needs {mdp.num_states:,} entries, but is {answer!r:.40}")
    actions, numbers = list(action_names(mdp)) if is_policy else [], [math.nan] * mdp.num_states
    for s in (s for s in judged if answer[s] is not None):
        is_name = mdp.action_names and answer[s] in actions
        if not (is_name or isinstance(answer[s], Real)):
            known = f", nor one of {actions[:8]}" if actions and mdp.action_names else ""
            raise ModelError(f"in {what}, {answer[s]!r:.40} is no number{known}")
        numbers[s] = float(actions.index(answer[s]) + base if is_name else answer[s])
    return numbers


class OutOfTime(BaseException):
    """Raised inside a function that runs too long."""


class Function(Candidate):
    """A Python function, whose parameters' names say what to pass."""

    def __init__(self, subject: str, function: Callable[..., Any]) -> None:
        super().__init__(subject, "")
        self.function, self.roles = function, dict[str, str]()
        for name, parameter in inspect.signature(function).parameters.items():
            if found := PARAMETERS.fullmatch(name):
                self.roles[name] = str(found.lastgroup)
            elif parameter.default is parameter.empty and "VAR" not in parameter.kind.name:
                raise ModelError(f"the parameter {name} is none of {[*PARAMETERS.groupindex]}")
        with suppress(OSError, TypeError):
            self.code = inspect.getsource(function)
        self.threshold = 0.0 if {*self.roles.values()} & {"epsilon", "theta"} else 1e-3

    def call(self, world: World, calls: Sequence[Call]) -> Outcome:
        seconds, answers = LARGE_SECONDS if world.name == "16x4" else SECONDS, list[Call]()
        target = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(OutOfTime)
        timer = threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, target)
        try:
            timer.start()
            answers.extend(self._answer(world.mdp, call) for call in calls)
        except OutOfTime:
            return Outcome(answers, Failure("hang", f"it was still running after {seconds} s"))
        except (Exception, SystemExit) as fault:
            frames = [f for f in inspect.trace(0) if f.frame.f_globals is not globals()]
            where = f"line {frames[0].lineno}" if frames else None
            return Outcome(answers, Failure("crash", f"{type(fault).__name__}: {fault}", where))
        finally:
            timer.cancel()
        return Outcome(answers, None)

    def _answer(self, mdp: MDP, call: Call) -> Call:
        def meant(s: int, a: int) -> int:
            """In arrays, an action that a state lacks acts as its first."""
            is_spare = has_arrays and a in range(mdp.num_actions) and a not in mdp.actions(s)
            return (mdp.actions(s) or [0])[0] if is_spare else a

        has_arrays, gamma = "P" in self.roles.values(), call.gamma or 1.0
        given: dict[str, Any] = call._asdict() | {"mdp": replace(mdp, gamma=gamma)}
        given["policy"] = list(call.policy)
        given["utilities"] = list(call.utilities or [0.0] * mdp.num_states)
        given["theta"] = call.epsilon * (1 if call.policy else (1 - gamma) / gamma)
        given["R"] = list(map(mdp.reward, mdp.states))
        if has_arrays:
            actions = range(mdp.num_actions)
            given["P"] = [[[0.0] * mdp.num_states for _ in mdp.states] for _ in actions]
            for a, s in product(actions, filter(mdp.actions, mdp.states)):
                for chance, to in mdp.transitions(s, meant(s, a)):
                    given["P"][a][s][to] = chance
            with suppress(ImportError):
                array = import_module("numpy").array
                given |= {role: array(given[role]) for role in ("P", "R", "utilities", "policy")}
        result = self.function(**{name: given[role] for name, role in self.roles.items()})

        if self.subject.startswith("calc_"):
            value, action = result if self.subject == "calc_meu" else (result, 0)
            return Call(value=float(value), action=meant(call.state, action))
        plans = self.subject == "policy_iteration"
        result = given["policy" if plans else "utilities"] if result is None else result
        parts = [p for p in result if isinstance(p, Sized)] if isinstance(result, tuple) else []
        # Of utilities and a policy, in either order, the policy has more entries that are actions.
        found = [_numbers(mdp, part, plans) for part in parts or [result]]
        found.sort(key=lambda part: sum(x not in range(mdp.num_actions) for x in part))
        numbers = found[0 if plans else -1]
        policy = [meant(s, int(a)) if a.is_integer() else -1 for s, a in enumerate(numbers)]
        return Call([0.0 if mdp.is_wall(s) else u for s, u in enumerate(numbers)], policy)
