"""The tests of `adp`, `td` and `qlearn`: run main, and judge its actions and its table."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import combinations

from .arithmetic import is_close, number, vector
from .policies import EPSILON, evaluation_hints
from .printed import Cell, Printed
from .programs import commands, is_forgiven
from .replays import FAULTS, REPLAYS, SLACK, UNCLEARED, UNSTORED, Experiment, Numbers, named
from .running import Program
from .specimens import World, small_worlds, solved
from .verdicts import Failure, sole

BEYOND_Q = re.compile(r"(Q\[s,a\].*?)U\[s\].*", re.S)
MOST_PERCEPTS, WITNESSED_PERCEPTS = 600, 80


def check_agent(agent: Program, world: World) -> Failure | None:
    for experiment in _experiments(agent, world):
        run = Execution(agent, experiment, MOST_PERCEPTS)
        if failure := run.trouble() or run.mistake():
            pipe = f"echo {' '.join(map(str, experiment.policy))} | "
            failure.call = ("" if agent.subject == "qlearn" else pipe) + " ".join(run.argv)
            failure.hints = evaluation_hints(run.outcome, experiment.gamma) or failure.hints
            if failure.kind == "wrong answer" and run.states:
                failure.diagnose = lambda: _diagnose(run, failure)  # noqa: B023
            return failure
        keys = (key for model in list(run.models.values())[-1:] for key in model if key[1:])
        is_joined = any(world.mdp.is_terminal(key[1]) for key in keys)
        agent.remark(f"{UNCLEARED}; that is harmless while evaluation ignores terminals", is_joined)
    return None


def _experiments(agent: Program, world: World) -> Iterator[Experiment]:
    """R⁺ is above every utility, as it is meant to be."""
    if world.is_labs:
        trials = 30 if world.name == "4x3" else 10 if agent.subject == "qlearn" else 2
        yield Experiment(world, 0.9, trials, solved(world, 0.9).policy, 2, 2)
    elif world.name != "endless":
        yield Experiment(world, 0.9, 4, world.policy(-1), 80, 1)
        yield Experiment(world, 0.5, 24, world.policy(0), 40, 3)


class Execution:
    """One run of main, which the environment stops after `most` percepts."""

    def __init__(self, agent: Program, experiment: Experiment, most: int) -> None:
        self.agent, self.experiment, self.mdp = agent, experiment, experiment.world.mdp
        stdin = "".join(f"{action}\n" for action in experiment.policy)
        values = experiment._asdict() | {"epsilon": f"{EPSILON:f}"}
        for self.argv in commands(agent, experiment.world, values):
            self.outcome = agent.main(experiment.world, self.argv, stdin, experiment.trials, most)
            self.states = [int(state) for (state,) in self.outcome.entries("percept")]
            if self.states:
                break
        actions = [int(action) for (action,) in self.outcome.entries("action")]
        self.steps = list(zip(self.states, actions, strict=False))
        self.printed = Printed(BEYOND_Q.sub(r"\1", self.outcome.output))
        self.right = REPLAYS[agent.subject](experiment, self.steps)
        self.cells, self.models = self.right.table(), self._models()

    def shows(self, cells: dict[tuple[int, ...], Cell]) -> bool:
        """Walls may be printed or left out."""
        open_cells = [cell for key, cell in cells.items() if key[0] in self.experiment.world.open]
        return any(self.printed.shows(row, SLACK) for row in (list(cells.values()), open_cells))

    def _models(self) -> dict[int, Numbers]:
        """For each step at which ADP evaluated its policy, the model that it gave last."""
        step, models = -1, dict[int, Numbers]()
        for word, *words in self.outcome.log:
            step += word == "percept"
            if word == "model" and step >= 0:
                pairs = (entry.split("=") for entry in words)
                models[step] = {tuple(map(int, k.split(","))): float(v) for k, v in pairs}
        return models

    def differences(self, model: Numbers, other: Numbers) -> Iterator[tuple[int, ...]]:
        """A terminal's probabilities do not count."""
        keys = (k for k in sorted({*model, *other}) if not any(map(self.mdp.is_terminal, k[1:2])))
        return (key for key in keys if not is_close(model.get(key, 0.0), other.get(key, 0.0)))

    def is_explained_by(self, faults: Sequence[str]) -> bool:
        replay = REPLAYS[self.agent.subject](self.experiment, self.steps, faults)
        if self.agent.subject != "adp":
            return replay.wrong_action is None and self.shows(replay.table())
        pairs = ((model, replay.models[step]) for step, model in self.models.items())
        return replay.wrong_action is None and not any(any(self.differences(*p)) for p in pairs)

    def trouble(self) -> Failure | None:
        trouble = self.outcome.trouble
        if not self.states:
            trouble = trouble or Failure("wrong answer", "main runs no trial")
            trouble.steps = ["this was before the first percept"]
        elif trouble and len(self.steps) < len(self.states):
            trouble.steps = [self._percept(len(self.states))]
        elif trouble and self.printed.table(len(self.cells)) and is_forgiven(self.agent, trouble):
            return None
        return trouble

    def mistake(self) -> Failure | None:
        return self._wrong_table() or self._wrong_action() or self._unstored_terminal()

    def _wrong_table(self) -> Failure | None:
        if self.shows(cells := self.cells):
            return None
        if not (figures := self.printed.table(len(cells))):
            summary = f"main does not print a table of {len(cells)} numbers"
            said = [line[:200] for line in self.outcome.output.splitlines()[:5]]
            return Failure("wrong answer", summary, messages=said)
        printed, steps = dict(zip(cells, figures, strict=True)), list(self.right.working)
        key = next(key for key, cell in cells.items() if not printed[key].fits(cell, SLACK))
        if (model := self.models.get(len(self.steps) - 1)) is not None:
            steps += [
                f"but policy_evaluation got {named(k).replace('U', 'R')} = "
                f"{number(model.get(k, 0))}, not {number(self.right.values[k])}"
                for k in self.differences(model, self.right.values)
            ][:3]
        return Failure(
            "wrong answer",
            f"{named(key)} is {number(printed[key].value)}, not {number(cells[key][0])}",
            expected=vector(cell[0] if cell else None for cell in cells.values()),
            actual=vector(printed[k].value if cell else None for k, cell in cells.items()),
            steps=[self._percept(len(self.steps)), *steps],
        )

    def _wrong_action(self) -> Failure | None:
        if (step := self.right.wrong_action) is None:
            return None
        state, action = self.steps[step]
        right = type(self.right)(self.experiment, self.steps[: step + 1])
        best = " or ".join(map(str, right.right_actions()))
        summary = f"in state {state} it chooses action {action}, not {best}"
        return Failure("wrong answer", summary, steps=[self._percept(step + 1), *right.choice()])

    def _unstored_terminal(self) -> Failure | None:
        """Its reward must show somewhere: in its row of Q, or else in U."""
        ends = filter(self.mdp.is_terminal, self.right.seen)
        for state in ends if self.agent.subject == "qlearn" else ():
            if not Printed(self.outcome.output).shows([(self.mdp.reward(state),)], SLACK):
                summary = f"the reward of terminal state {state} is neither in Q nor in U"
                steps = [self._percept(len(self.steps))]
                return Failure("wrong answer", summary, steps=steps, hints=[UNSTORED])
        return None

    def _percept(self, count: int) -> str:
        *earlier, state = self.states[:count]
        trial = 1 + sum(map(self.mdp.is_terminal, earlier))
        call = f"rl_agent_action(state={state}, reward={number(self.mdp.reward(state))})"
        path = f", after states {vector(earlier[-8:])}" if earlier else ""
        return f"percept {count}, in trial {trial}: {call}{path}"


def _diagnose(run: Execution, failure: Failure) -> list[str]:
    """Main prints its table whenever the environment stops, so stop it sooner and sooner."""

    def mistake(percepts: int) -> Failure | None:
        return Execution(run.agent, run.experiment, percepts).mistake()

    percepts = bisect_left(range(len(run.steps)), True, 1, key=lambda n: bool(mistake(n)))
    if first := mistake(percepts):
        failure.summary, failure.steps = first.summary, first.steps
        failure.expected, failure.actual = first.expected, first.actual
    others = (e for world in small_worlds()[::-1] for e in _experiments(run.agent, world))
    witnesses = [run, *(Execution(run.agent, e, WITNESSED_PERCEPTS) for e in others)]
    is_sound = not any(witness.trouble() for witness in witnesses)
    return failure.hints or (_hints(run.agent, witnesses) if is_sound else [])


def _hints(agent: Program, runs: Sequence[Execution]) -> list[str]:
    """The one known fault, or else the one pair of them, that does just what the agent did."""
    if agent.subject == "adp" and all(run.is_explained_by(()) for run in runs):
        if not any(run.outcome.entries("evaluation") for run in runs):
            rewards = [{k: (r.mdp.reward(*k),) * len(c) for k, c in r.cells.items()} for r in runs]
            is_idle = all(map(Execution.shows, runs, rewards))
            return ["the policy is never evaluated"] if is_idle else []
        wrong = [run for run in runs if run.mistake() and len(run.steps) <= WITNESSED_PERCEPTS]
        is_late = bool(wrong) and not any(len(run.steps) - 1 in run.models for run in wrong)
        return ["the policy is not evaluated after every percept"] if is_late else []
    known = FAULTS[agent.subject]
    for count in (1, 2) if agent.subject == "adp" and runs[0].models else (1,):
        fits = [f for f in combinations(known, count) if all(r.is_explained_by(f) for r in runs)]
        if fits:
            break
    return sole("; also, ".join(known[fault] for fault in faults) for faults in fits)
