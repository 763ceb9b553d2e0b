"""What `learn` returns."""

import json
import math
from collections.abc import Hashable, Sequence
from functools import cached_property, partial
from itertools import compress, filterfalse
from typing import Any

from ..formats.results import to_csv
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_positive
from ..results.base import BaseResult, Columns, Scene, followed, setting, strict, value_field
from ..results.q_values import QValues
from .curves import Point, Spread, trials_needed
from .learned_model import full_model
from .running import Record
from .task import Task


class Run(BaseResult):
    """What the agent learned from one seed."""

    learned = True
    _FACTS = "agent gamma backend seed trials steps max_steps error rms_error loss reward length"

    def __init__(self, task: Task, record: Record) -> None:
        self.mdp, self.agent, self.gamma = task.mdp, task.agent, task.gamma
        self.max_steps, self.backend = task.max_steps, task.backend
        self.exact, self.tracked = task.exact, task.tracked
        self.seed, self.curve, self._knowledge = record
        self.trials, self.steps, _, self.error, self.rms_error, self.loss = self.curve[-1][:6]
        self.reward, self.length = self.curve[-1].reward, self.curve[-1].length
        self.policy: list[int] | None = self._knowledge.policy or task.options.get("policy")

    @cached_property
    def utilities(self) -> list[float | None]:
        """The learned utility of each state; None for a wall, or one that was never seen."""
        if self.error is None:  # the agent keeps no estimates
            return [None] * self.mdp.num_states
        return self._knowledge.seen.utilities_in(self.mdp)

    @cached_property
    def q_values(self) -> QValues | None:
        """[state][action], as the agent has learned them; None if it keeps none."""
        values = self._knowledge.q_in_turn
        return None if values is None else QValues(self.mdp, self.gamma, partial(list, values))

    @cached_property
    def visits(self) -> list[int]:
        return self._knowledge.seen.visits_in(self.mdp)

    @cached_property
    def unvisited(self) -> list[int]:
        """The states that were never seen, walls aside."""
        candidates = compress(self.mdp.states, self.mdp.are_open())
        return list(filterfalse(set(self._knowledge.seen.states).__contains__, candidates))

    @cached_property
    def model(self) -> MDP | None:
        """What passive ADP takes the world to be; None for the other agents."""
        tally, policy = self._knowledge.tally, self.policy
        return full_model(tally, self.mdp, policy, self.gamma) if tally and policy else None

    @property
    def measures(self) -> list[str]:
        """The numbers on the curves, beside `trials`, that this agent has."""
        return [name for name in Point._fields[1:-1] if getattr(self.curve[0], name) is not None]

    def fields(self) -> dict[str, Any]:
        fields = {name: _strict(getattr(self, name)) for name in self._FACTS.split()}
        fields |= {name: getattr(self, name) for name in ("policy", "visits", "unvisited")}
        fields |= {key: value_field(self.mdp, getattr(self, key)) for key in ("utilities", "exact")}
        return fields | {"curve": _strict(self.curve)}

    def columns(self) -> Columns:
        points = [point for run in self._runs() for point in run.curve]
        columns: Columns = {"seed": [run.seed for run in self._runs() for _ in run.curve]}
        for name in "trials", *self.measures:
            columns[name] = [getattr(point, name) for point in points]
        for state in self.tracked:
            columns[f"U({state})"] = [(point.estimates or {})[state] for point in points]
        return columns

    def summary(self) -> str:
        last = self._runs()[-1].seed
        seeds = f"seeds {self.seed} to {last}" if last > self.seed else f"seed {self.seed}"
        limit = f" of at most {self.max_steps:,} steps" if self.max_steps else ""
        return (
            f"{self.agent}, {self.trials:,} trials{limit}, {seeds}, gamma {self.gamma}, "
            f"{self.backend} backend"
        )

    def scene(self) -> Scene:
        mdp, policy = self.mdp, self.policy

        def shown(state: int) -> list[int]:
            return followed(mdp, policy, state) if policy and self.visits[state] else []

        caption = f"Learned by {self.agent} in {self.trials:,} trials"
        return Scene(mdp, "estimate", self.utilities, shown, caption + setting(mdp, self.gamma))

    def _runs(self) -> list["Run"]:
        return [self]

    def __repr__(self) -> str:
        score = f"reward {self.reward:.3g}" if self.error is None else f"error {self.error:.3g}"
        return f"<{self.agent}, seed {self.seed}: {score} at {self.trials:,} trials>"


class Learning(Run):
    """All the runs. Its own `utilities`, `curve` and so on are those of the first."""

    _FACTS = Run._FACTS + " until trials_needed too_short"

    def __init__(
        self, task: Task, records: Sequence[Record], until: float | None, every: int | None
    ):
        super().__init__(task, records[0])
        self.runs, self.until = [Run(task, record) for record in records], until
        self.every = every  # None if the checkpoints are spaced by their logarithm
        self.checkpoints = [point.trials for point in self.curve]

    def band(self, measure: str = "error") -> list[Spread]:
        """At each checkpoint, the spread over the runs of one field of the curves."""
        self._check_measure(measure)
        return list(map(Spread.of, self._across_runs(measure)))

    def mean(self, measure: str = "reward") -> list[float]:
        """At each checkpoint, its mean over the runs. A median would hide a rare disaster."""
        self._check_measure(measure)
        return [math.fsum(values) / len(values) for values in self._across_runs(measure)]

    def estimates(self, state: Hashable) -> list[Spread | None]:
        """At each checkpoint, a tracked state's estimates in the runs that have seen it, if any."""
        if state not in self.tracked:
            raise ModelError(f"state {state!r} was not tracked; name it in learn's track")
        columns = ([each[state] for each in column] for column in self._across_runs("estimates"))
        known = ([value for value in column if value is not None] for column in columns)
        return [Spread.of(values) if values else None for values in known]

    def trials_within(self, error: float) -> Spread:
        """The trials after which the error stays within the bound; inf where it does not."""
        error = check_positive("the error", error)
        self._check_measure("error")
        return Spread.of(trials_needed(run.curve, error) for run in self.runs)

    @property
    def trials_needed(self) -> Spread | None:
        """`trials_within(until)`, if there was an `until`."""
        return None if self.until is None else self.trials_within(self.until)

    @property
    def too_short(self) -> bool:
        """Whether the runs ended before ten times `trials_needed`, so that it may be too low."""
        return self.trials_needed is not None and 10 * self.trials_needed.median > self.trials

    def to_csv(self) -> str:
        """A line for each run and checkpoint."""
        return "".join(to_csv(self))

    def to_json(self) -> str:
        """Strict JSON under the attributes' names; of the later runs, only their curves."""
        return json.dumps(self.fields(), allow_nan=False)

    def fields(self) -> dict[str, Any]:
        return super().fields() | {
            "checkpoints": self.checkpoints,
            "band": {measure: _strict(self.band(measure)) for measure in self.measures},
            "runs": [{"seed": run.seed, "curve": _strict(run.curve)} for run in self.runs],
        }

    def _check_measure(self, measure: str) -> None:
        if measure not in self.measures:
            raise ModelError(f"the curves measure {', '.join(self.measures)}, not {measure!r}")

    def _across_runs(self, measure: str) -> list[list[Any]]:
        columns = zip(*(run.curve for run in self.runs), strict=True)
        return [[getattr(point, measure) for point in column] for column in columns]

    def _runs(self) -> list[Run]:
        return self.runs


def _strict(value: Any) -> Any:
    """Named tuples as objects, and infinities as words."""
    if isinstance(value, Point | Spread):
        return {name: _strict(item) for name, item in value._asdict().items()}
    if isinstance(value, dict):
        return {str(name): _strict(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    return strict(value) if isinstance(value, float) else value
