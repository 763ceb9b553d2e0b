"""The tests of `adp`, `td` and `qlearn`: run main, and judge its actions and its table."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from .arithmetic import number, vector, whole
from .lookahead import INTEGERS, POSITION
from .policies import evaluation_hints
from .printed import Cell, Printed
from .replays import EPSILON, REPLAYS, SLACK, Experiment, Fault, Replay
from .running import Program
from .specimens import all_worlds, optimum
from .sweeps import NO_GAMMA
from .verdicts import Failure

ARGUMENTS = {
    "adp": ("gamma", "epsilon", "mdpfile", "trials"),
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
BEYOND_Q = re.compile(r"(Q\[s,a\].*?)U\[s\].*", re.S)
MOST_PERCEPTS = 600
STEP_BY_STEP = 40  # percepts; beyond them the step that goes wrong is found by halving

NEVER_CLEARED = (
    "prevValid is not cleared at a terminal, so the next trial's start is taken for an outcome"
)
UNSTORED = (
    "a terminal's Q is never stored; it is the reward, set when the current state is terminal"
)
HINTS: dict[Fault, str] = {
    "never set": "no move is ever learned from: is prevValid never set?",
    "never cleared": NEVER_CLEARED,
    "left alone": NEVER_CLEARED,
    "no gamma": NO_GAMMA,
    "current reward": "the update uses the current reward, where it needs the previous state's",
    "terminal unstored": UNSTORED,
    "no first guess": "a new state's reward is not recorded",
    "whole rate": "alpha is 0 after the first update: 60 / (59 + n) divides integers",
}


def check_agent(program: Program) -> str | None:
    """Returns a remark on something that is amiss, but changes no result."""
    experiments = list(_experiments(program.build.subject))
    arguments = _arguments(program, experiments[0])
    remark = None
    for experiment in experiments:
        run = Execution(program, arguments, experiment, MOST_PERCEPTS)
        if failure := run.trouble() or (run.mistake() and _first_mistake(run)):
            failure.world, failure.call = experiment.world, run.command()
            failure.hints = evaluation_hints(run.outcome, experiment.gamma) or failure.hints
            raise failure
        remark = remark or run.remark()
    return remark


def _experiments(subject: str) -> Iterator[Experiment]:
    """R⁺ is above every utility, as it is meant to be."""
    for world in all_worlds():
        if world.is_labs:
            trials = 10 if world.name == "4x3" or subject == "qlearn" else 2
            yield Experiment(world, 0.9, trials, optimum(world, 0.9).policy, 2, 2)
        else:
            yield Experiment(world, 0.9, 4, world.policy(-1), 80, 1)
            yield Experiment(world, 0.5, 24, world.policy(0), 40, 3)


def _arguments(program: Program, trial: Experiment) -> Sequence[str]:
    """The lab's; but if main refuses those, the ones that its usage message names."""
    usual = ARGUMENTS[program.build.subject]
    usage = USAGE.search(program.build.source.text)
    words = re.findall(r"\w+", re.sub(r"<\s*[\w.]+\s*$", "", usage[1])) if usage else []
    named = [next((n for n, s in SPELLINGS.items() if re.search(s, w, re.I)), "") for w in words]
    if (
        named
        and all(named)
        and named != list(usual)
        and not Execution(program, usual, trial, 1).states
    ):
        return named
    return usual


class Execution:
    """One run of main, which the environment stops after `most` percepts."""

    def __init__(
        self, program: Program, arguments: Sequence[str], experiment: Experiment, most: int
    ) -> None:
        self.program, self.arguments, self.experiment = program, arguments, experiment
        self.subject, self.mdp = program.build.subject, experiment.world.mdp
        values = experiment._asdict() | {"epsilon": f"{EPSILON:f}", "policy": "input"}
        values["mdpfile"] = f"{experiment.world.name}.mdp"
        self.argv = [f"./{self.subject}", *(str(values[name]) for name in arguments)]
        stdin = "".join(f"{action}\n" for action in experiment.policy)
        self.outcome = program.main(experiment.world, self.argv, stdin, experiment.trials, most)

        self.states = [int(state) for (state,) in self.outcome.entries("percept")]
        actions = [int(action) for (action,) in self.outcome.entries("action")]
        self.steps = list(zip(self.states, actions, strict=False))
        self.printed = Printed(BEYOND_Q.sub(r"\1", self.outcome.output))
        self.right = self.replay(None)

    def replay(self, fault: Fault) -> Replay:
        return REPLAYS[self.subject](self.experiment, self.steps, fault)

    def cut(self, percepts: int) -> "Execution":
        return Execution(self.program, self.arguments, self.experiment, percepts)

    def command(self) -> str:
        policy = " ".join(map(str, self.experiment.policy))
        pipe = "" if self.subject == "qlearn" else f"echo {policy} | "
        return pipe + " ".join(self.argv)

    def shows(self, cells: Sequence[Cell]) -> bool:
        """Walls may be printed or left out."""
        width, world = self.right.width, self.experiment.world
        open_cells = [cell for place, cell in enumerate(cells) if place // width in world.open]
        return self.printed.shows(cells, SLACK) or self.printed.shows(open_cells, SLACK)

    def trouble(self) -> Failure | None:
        """A crash or a hang. One after a whole table has been printed is not the agent's."""
        trouble = self.outcome.trouble
        if not self.states:
            trouble = trouble or Failure("wrong answer", "main runs no trial")
            trouble.steps = ["this was before the first percept"]
            return trouble
        if trouble and len(self.steps) < len(self.states):
            trouble.steps = [self._percept()]
        elif trouble and trouble.kind == "crash" and self.printed.table(len(self.right.table())):
            return None
        return trouble

    def remark(self) -> str | None:
        if (trouble := self.outcome.trouble) and trouble.where:
            return f"after printing the right table, {trouble.summary}, at {trouble.where}"
        if ["joined"] in self.outcome.log:
            return NEVER_CLEARED + "; that is harmless only as long as evaluation ignores terminals"
        return None

    def mistake(self) -> Failure | None:
        return self._wrong_table() or self._wrong_action() or self._unstored_terminal()

    def hints(self) -> list[str]:
        """The known faults that would print this very table."""
        cells = self.right.table()
        if self.shows(cells):
            return []
        faults = [fault for fault in HINTS if (self.subject, fault) != ("adp", "no gamma")]
        hints = [HINTS[fault] for fault in faults if self.shows(self.replay(fault).table())]
        figures = self.printed.table(len(cells)) or []
        seen = [figure.value for figure, cell in zip(figures, cells, strict=False) if cell]
        if not hints and any(seen) and all(value == whole(value) for value in seen):
            hints.append(INTEGERS)
        return list(dict.fromkeys(hints))

    def _wrong_table(self) -> Failure | None:
        right, cells = self.right, self.right.table()
        if self.shows(cells):
            return None
        if not (figures := self.printed.table(len(cells))):
            failure = Failure(
                "wrong answer", f"main does not print a table of {len(cells)} numbers"
            )
            failure.messages = [line[:200] for line in self.outcome.output.splitlines()[:5]]
            return failure
        place = next(p for p, cell in enumerate(cells) if not figures[p].fits(cell, SLACK))
        is_terminals = self.subject == "qlearn" and self.mdp.is_terminal(place // right.width)
        return Failure(
            "wrong answer",
            f"{right.cell_name(place)} is {number(figures[place].value)}, "
            f"not {number(cells[place][0])}",
            expected=vector(cell[0] if cell else None for cell in cells),
            actual=vector(
                f.value if cell else None for f, cell in zip(figures, cells, strict=True)
            ),
            steps=[self._percept(), *right.worked_update()],
            hints=[NEVER_CLEARED] if is_terminals else [],
        )

    def _wrong_action(self) -> Failure | None:
        if self.right.wrong_action is None:
            return None
        self.steps = self.steps[: self.right.wrong_action + 1]
        self.states = self.states[: len(self.steps)]
        (state, action), right = self.steps[-1], self.replay(None)
        listed, best = self.mdp.actions(state), right.right_actions()
        fits = {
            POSITION: action < len(listed) and listed[action] in best,
            "this state does not have that action; is 0 a default, or does the maximum start at 0, "
            "or range over all actions?": action not in listed,
            "choose after the update, and value an action at `reward` while it has been tried "
            "fewer than `attempts` times; values can be negative": action in listed,
        }
        return Failure(
            "wrong answer",
            f"in state {state} it chooses action {action}",
            expected=f"action {' or '.join(map(str, best))}",
            actual=f"action {action}",
            steps=[self._percept(), *right.worked_choice()],
            hints=[hint for hint, fit in fits.items() if fit and self.subject == "qlearn"],
        )

    def _unstored_terminal(self) -> Failure | None:
        """Its reward must show somewhere: in its row of Q, or else in U."""
        if self.subject != "qlearn":
            return None
        everything = Printed(self.outcome.output)
        for state in filter(self.mdp.is_terminal, dict.fromkeys(self.states)):
            if not everything.shows([(reward := self.mdp.reward(state),)], SLACK):
                return Failure(
                    "wrong answer",
                    f"the reward of terminal state {state} is neither in Q nor in U",
                    expected=number(reward),
                    actual="0",
                    steps=[self._percept(), *self.right.worked_update()],
                    hints=[UNSTORED],
                )
        return None

    def _percept(self) -> str:
        state, earlier = self.states[-1], self.states[:-1]
        trial = 1 + sum(map(self.mdp.is_terminal, earlier))
        path = ", ".join(map(str, ["...", *earlier[-8:]] if len(earlier) > 8 else earlier))
        after = f", after states {path}" if earlier else ""
        return (
            f"percept {len(self.states)}, in trial {trial}: rl_agent_action(state={state}, "
            f"reward={number(self.mdp.reward(state))}){after}"
        )


def _first_mistake(run: Execution) -> Failure | None:
    """Main prints its table whenever the environment stops, so stop it sooner and sooner."""
    hints, length = run.hints(), len(run.steps)
    if hints[1:]:  # a richer world tells them apart
        richer = [e for e in _experiments(run.subject) if not e.world.is_labs][-1]
        confirmed = Execution(run.program, run.arguments, richer, MOST_PERCEPTS).hints()
        hints = [hint for hint in hints if hint in confirmed] or hints
    cuts = (run.cut(percepts).mistake() for percepts in range(1, min(length, STEP_BY_STEP) + 1))
    failure = next(filter(None, cuts), None)
    if not failure:
        first = bisect_left(range(length), True, key=lambda n: bool(run.cut(n + 1).mistake()))
        failure = run.cut(first + 1).mistake() or run.mistake()  # an agent may be random
    if failure:
        failure.hints = list(dict.fromkeys(hints + failure.hints))
    return failure
