"""A file's own `main`: its command line, and the test of the two planners' whole programs."""

import re
from collections.abc import Iterator, Mapping

from .arithmetic import number
from .policies import EPSILON, best_actions
from .printed import WORD, Figure
from .running import Program
from .specimens import World, lab_worlds, solved
from .submission import AGENTS
from .verdicts import Call, Failure

ARGUMENTS = {
    "adp": "gamma epsilon mdpfile trials",
    "td": "gamma mdpfile trials",
    "qlearn": "gamma reward attempts mdpfile trials",
}
USAGE = re.compile(r'usage:?\s*\S+ ([^"\\]*?)(<\s*[\w.]+\s*)?["\\]', re.I)
SPELLINGS = {"gamma": "gamma|discount", "epsilon": "eps", "trials": "trial", "reward": "reward"}
SPELLINGS |= {"attempts": "attempt|tries", "policy": "policy", "mdpfile": "mdp|file"}
UNSET_ENTRY = (
    "main leaves the policy unset for walls and terminals, and that rubbish is used as an action; "
    "skip a state whose numAvailableActions is 0, or have calc_eu give 0 for it"
)


def commands(program: Program, world: World, values: Mapping[str, object]) -> Iterator[list[str]]:
    """The lab's; and then, in case main refuses that, the one that its usage message names."""
    values = {**values, "mdpfile": f"{world.name}.mdp", "policy": "input"}
    words = re.findall(r"\w+", usage[1]) if (usage := USAGE.search(program.text)) else []
    named = [next((n for n, s in SPELLINGS.items() if re.search(s, w, re.I)), "?") for w in words]
    usual = ARGUMENTS.get(program.subject, "gamma epsilon mdpfile").split()
    for names in [usual, named][: 1 + (named != usual and {*named} <= {*values} and bool(named))]:
        yield [f"./{program.subject}", *(str(values[name]) for name in names)]


def is_forgiven(program: Program, trouble: Failure) -> bool:
    """For trouble that came after a whole table had been printed."""
    program.remark(f"main prints its table, and then there is a {trouble}", trouble.where)
    return trouble.kind == "crash"


def check_planner(program: Program) -> Failure | None:
    worlds = lab_worlds() if program.build.has_main and program.subject not in AGENTS else ()
    return next(filter(None, (_run_main(program, world) for world in worlds)), None)


def _run_main(program: Program, world: World) -> Failure | None:
    """What it prints is judged only if that is laid out as the lab's: one line for each state."""
    plans, gamma = program.subject == "policy_iteration", 0.99 if world.name == "4x3" else 0.95
    truth, failures = solved(world, gamma).utilities, []
    cells = [
        tuple(best_actions(world, s, truth)) if plans else ((truth[s],) if s in world.open else ())
        for s in world.mdp.states
    ]
    for argv in commands(program, world, {"gamma": gamma, "epsilon": EPSILON if plans else 0.001}):
        _, failure, _, output = program.main(world, argv, "", 0, 0)
        table = [Figure.of(s) for s in map(str.strip, output.splitlines()) if WORD.fullmatch(s)]
        if len(table) == len(cells) and (not failure or is_forgiven(program, failure)):
            wrong = [s for s, cell in enumerate(cells) if not table[s].fits(cell, 0.002)]
            shown = (f"{number(table[s].value)} for state {s}, not {cells[s][0]:g}" for s in wrong)
            failure = Failure("wrong answer", f"main prints {next(shown)}") if wrong else None
        if not failure:
            program.remark("main's output is not a line for each state", len(table) != len(cells))
            return None
        failure.world, failure.call = world, " ".join(argv)
        failures.append(failure)
    if plans and failures[0].kind == "crash":  # does rubbish in the policy alone do the same?
        junk = program.rubbish * 0x01010101
        unset = [a if s in world.deciding else junk for s, a in enumerate(world.policy(0))]
        calls = [Call(policy=p, epsilon=EPSILON, gamma=gamma) for p in (world.policy(0), unset)]
        answers, trouble, _, _ = program.call(world, calls)
        failures[0].hints = [UNSET_ENTRY] if answers and str(trouble) == str(failures[0]) else []
    return failures[0]
