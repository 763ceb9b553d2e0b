"""A file's own `main`: its command line, and the test of the two planners' whole programs."""

import re
from collections.abc import Iterator, Mapping

from .arithmetic import number
from .calls import Call, Candidate
from .policies import EPSILON, best_actions
from .printed import WORD, Cell, Figure
from .specimens import World, optimum
from .verdicts import Failure

PLANNER = ("gamma", "epsilon", "mdpfile")
ARGUMENTS = {
    "adp": (*PLANNER, "trials"),
    "td": ("gamma", "mdpfile", "trials"),
    "qlearn": ("gamma", "reward", "attempts", "mdpfile", "trials"),
}
USAGE = re.compile(r'usage:?\s*\S+ ([^"\\]*)', re.I)
SPELLINGS = {
    "gamma": "gamma|discount",
    "epsilon": "eps",
    "trials": "trial",
    "attempts": "attempt|tries",
    "reward": "reward",
    "policy": "policy",
    "mdpfile": "mdp|file",
}
UNSET_ENTRY = (
    "main leaves the policy unset for walls and terminals, and that rubbish is used as an action; "
    "skip a state whose numAvailableActions is 0, or have calc_eu give 0 for it"
)


def command_lines(
    candidate: Candidate, world: World, values: Mapping[str, object]
) -> Iterator[list[str]]:
    """The lab's; and then, in case main refuses that, the one that its usage message names."""
    values = {**values, "mdpfile": f"{world.name}.mdp", "policy": "input"}
    usage = USAGE.search(candidate.text)
    words = re.findall(r"\w+", re.sub(r"<\s*[\w.]+\s*$", "", usage[1])) if usage else []
    named = [next((n for n, s in SPELLINGS.items() if re.search(s, w, re.I)), "") for w in words]
    for names in dict.fromkeys([ARGUMENTS.get(candidate.subject, PLANNER), tuple(named)]):
        if names and all(name in values for name in names):
            yield [f"./{candidate.subject}", *(str(values[name]) for name in names)]


def forgiven(candidate: Candidate, trouble: Failure) -> bool:
    """For a crash that came after a whole table had been printed."""
    remark = f"after printing its table, {trouble.summary}, at {trouble.where}"
    candidate.remark(remark, trouble.kind == "crash" and trouble.where)
    return trouble.kind == "crash"


def check_planner(candidate: Candidate, world: World) -> Failure | None:
    """What it prints is judged only if that is laid out as the lab's: one line for each state."""
    plans, gamma = candidate.subject == "policy_iteration", 0.99 if world.name == "4x3" else 0.95
    values = {"gamma": gamma, "epsilon": f"{EPSILON:f}" if plans else 0.001}
    truth, failures = optimum(world, gamma).utilities, []
    cells: list[Cell] = [
        tuple(best_actions(world, s, truth)) if plans else (truth[s],) * (s in world.open)
        for s in world.mdp.states
    ]
    for argv in command_lines(candidate, world, values):
        outcome = candidate.main(world, argv, "", 0, 0)
        lines = map(str.strip, outcome.output.splitlines())
        table = [Figure.of(line) for line in lines if WORD.fullmatch(line)]
        failure = outcome.trouble
        if len(table) == len(cells) and (not failure or forgiven(candidate, failure)):
            if not (wrong := [s for s, c in enumerate(cells) if not table[s].fits(c, 0.002)]):
                return None
            shown = f"{number(table[wrong[0]].value)}, not {number(cells[wrong[0]][0])}"
            failure = Failure("wrong answer", f"for state {wrong[0]} main prints {shown}")
        elif not failure:
            candidate.remark("main does not print a line for each state, so that is not judged")
            return None
        failure.world, failure.call = world, " ".join(argv)
        failures.append(failure)
    failure = failures[0]
    if plans and failure.kind == "crash":
        # Rubbish in the policy is the cause if the same rubbish anywhere else does no harm.
        policies = [
            [a if world.mdp.actions(s) else unset for s, a in enumerate(world.policy(0))]
            for unset in (0, candidate.rubbish * 0x01010101)
        ]
        calls = [Call(policy=policy, epsilon=EPSILON, gamma=gamma) for policy in policies]
        tried = candidate.call(world, calls)
        if len(tried.answers) == 1 and tried.trouble and tried.trouble.where == failure.where:
            failure.hints = [UNSET_ENTRY]
    return failure
