"""What `learn` returns."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import compress, filterfalse
from typing import Any

from ..pure import MDP, ModelError
from ..pure.guards.checks import check_positive
from ..views.notebook import Drawable
from .curves import Point, Spread, trials_needed
from .experiment import Experiment, open_states
from .learned_model import full_model
from .running import Record


class Run(Drawable):
    """What the agent learned from one seed."""

    def __init__(self, experiment: Experiment, record: Record) -> None:
        self.mdp, self.agent, self.gamma = experiment.mdp, experiment.agent, experiment.gamma
        self.max_steps, self.backend = experiment.max_steps, experiment.backend
        self.exact = experiment.exact
        self.seed, self.curve, self._knowledge = record
        self.trials, self.steps, _, self.error, self.rms_error, self.loss = self.curve[-1]
        self.policy: list[int] = self._knowledge.policy or experiment.options["policy"]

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
        candidates = compress(self.mdp.states, open_states(self.mdp))
        return list(filterfalse(set(self._knowledge.seen.states).__contains__, candidates))

    @cached_property
    def model(self) -> MDP | None:
        """What ADP takes the world to be; None for the agents that learn no model."""
        tally = self._knowledge.tally
        return None if tally is None else full_model(tally, self.mdp, self.policy, self.gamma)

    def __repr__(self) -> str:
        return f"<{self.agent}, seed {self.seed}: error {self.error:.3g} at {self.trials:,} trials>"


class Learning(Run):
    """All the runs. Its own `utilities`, `curve` and so on are those of the first."""

    def __init__(self, experiment: Experiment, records: Sequence[Record], until: float | None):
        super().__init__(experiment, records[0])
        self.runs, self.until = [Run(experiment, record) for record in records], until
        self.checkpoints = [point.trials for point in self.curve]

    def band(self, measure: str = "error") -> list[Spread]:
        """At each checkpoint, the spread over the runs of one field of the curves."""
        if measure not in self.measures:
            raise ModelError(f"the curves measure {', '.join(self.measures)}, not {measure!r}")
        columns = zip(*(run.curve for run in self.runs), strict=True)
        return [Spread.of(getattr(point, measure) for point in column) for column in columns]

    @property
    def measures(self) -> list[str]:
        """The fields of the curves, beside `trials`, that this agent has."""
        return [name for name in Point._fields[1:] if getattr(self.curve[0], name) is not None]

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
        fields = ["trials", *self.measures]
        lines: list[list[object]] = [["seed", *fields]]
        lines += [[run.seed, *point[: len(fields)]] for run in self.runs for point in run.curve]
        return "".join(",".join(map(str, line)) + "\n" for line in lines)

    def to_json(self) -> str:
        """Strict JSON under the attributes' names; of the later runs, only their curves."""
        import json

        from ..formats.results import json_utilities

        names = "agent gamma backend seed trials steps max_steps error rms_error loss until"
        names += " trials_needed too_short"
        fields = {name: _strict(getattr(self, name)) for name in names.split()}
        fields |= {name: getattr(self, name) for name in ("policy", "visits", "unvisited")}
        fields |= {
            "utilities": json_utilities(self.mdp, self.utilities),
            "exact": json_utilities(self.mdp, self.exact),
            "curve": _strict(self.curve),
            "checkpoints": self.checkpoints,
            "band": {measure: _strict(self.band(measure)) for measure in self.measures},
            "runs": [{"seed": run.seed, "curve": _strict(run.curve)} for run in self.runs],
        }
        return json.dumps(fields, allow_nan=False)


def _strict(value: Any) -> Any:
    """Named tuples as objects, and infinities as words."""
    if isinstance(value, Point | Spread):
        return {name: _strict(item) for name, item in value._asdict().items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    return str(value) if isinstance(value, float) and math.isinf(value) else value
