"""What `learn` returns."""

import json
from collections.abc import Sequence
from functools import cached_property
from itertools import compress, filterfalse
from typing import Any

from ..formats.results import to_csv
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_positive
from ..results.base import BaseResult, Columns, Scene, followed, setting, strict, value_field
from .curves import Point, Spread, trials_needed
from .learned_model import full_model
from .running import Record
from .task import Task


class Run(BaseResult):
    """What the agent learned from one seed."""

    learned = True
    _FACTS = "agent gamma backend seed trials steps max_steps error rms_error loss"

    def __init__(self, task: Task, record: Record) -> None:
        self.mdp, self.agent, self.gamma = task.mdp, task.agent, task.gamma
        self.max_steps, self.backend = task.max_steps, task.backend
        self.exact = task.exact
        self.seed, self.curve, self._knowledge = record
        self.trials, self.steps, _, self.error, self.rms_error, self.loss = self.curve[-1]
        self.policy: list[int] = self._knowledge.policy or task.options["policy"]

    @cached_property
    def utilities(self) -> list[float | None]:
        """The learned utility of each state; None for a wall, or one that was never seen."""
        return self._knowledge.seen.utilities_in(self.mdp)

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
        """What ADP takes the world to be; None for the agents that learn no model."""
        tally = self._knowledge.tally
        return None if tally is None else full_model(tally, self.mdp, self.policy, self.gamma)

    @property
    def measures(self) -> list[str]:
        """The fields of the curves, beside `trials`, that this agent has."""
        return [name for name in Point._fields[1:] if getattr(self.curve[0], name) is not None]

    def fields(self) -> dict[str, Any]:
        fields = {name: _strict(getattr(self, name)) for name in self._FACTS.split()}
        fields |= {name: getattr(self, name) for name in ("policy", "visits", "unvisited")}
        fields |= {key: value_field(self.mdp, getattr(self, key)) for key in ("utilities", "exact")}
        return fields | {"curve": _strict(self.curve)}

    def columns(self) -> Columns:
        names, runs = ["seed", "trials", *self.measures], self._runs()
        rows = [(run.seed, *point) for run in runs for point in run.curve]
        return dict(zip(names, zip(*rows, strict=True), strict=False))  # `loss` may be left out

    def summary(self) -> str:
        last = self._runs()[-1].seed
        seeds = f"seeds {self.seed} to {last}" if last > self.seed else f"seed {self.seed}"
        limit = f" of at most {self.max_steps:,} steps" if self.max_steps else ""
        return (
            f"{self.agent}, {self.trials:,} trials{limit}, {seeds}, gamma {self.gamma}, "
            f"{self.backend} backend"
        )

    def scene(self) -> Scene:
        mdp, seen = self.mdp, self.utilities

        def shown(state: int) -> list[int]:
            return [] if seen[state] is None else followed(mdp, self.policy, state)

        caption = f"Learned by {self.agent} in {self.trials:,} trials"
        return Scene(mdp, "estimate", seen, shown, caption + setting(mdp, self.gamma))

    def _runs(self) -> list["Run"]:
        return [self]

    def __repr__(self) -> str:
        return f"<{self.agent}, seed {self.seed}: error {self.error:.3g} at {self.trials:,} trials>"


class Learning(Run):
    """All the runs. Its own `utilities`, `curve` and so on are those of the first."""

    _FACTS = Run._FACTS + " until trials_needed too_short"

    def __init__(self, task: Task, records: Sequence[Record], until: float | None):
        super().__init__(task, records[0])
        self.runs, self.until = [Run(task, record) for record in records], until
        self.checkpoints = [point.trials for point in self.curve]

    def band(self, measure: str = "error") -> list[Spread]:
        """At each checkpoint, the spread over the runs of one field of the curves."""
        if measure not in self.measures:
            raise ModelError(f"the curves measure {', '.join(self.measures)}, not {measure!r}")
        columns = zip(*(run.curve for run in self.runs), strict=True)
        return [Spread.of(getattr(point, measure) for point in column) for column in columns]

    def trials_within(self, error: float) -> Spread:
        """The trials after which the error stays within the bound; inf where it does not."""
        error = check_positive("the error", error)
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

    def _runs(self) -> list[Run]:
        return self.runs


def _strict(value: Any) -> Any:
    """Named tuples as objects, and infinities as words."""
    if isinstance(value, Point | Spread):
        return {name: _strict(item) for name, item in value._asdict().items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    return strict(value) if isinstance(value, float) else value
