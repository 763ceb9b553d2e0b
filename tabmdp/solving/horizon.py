"""A fixed number of steps, by backward induction:  U_t = backup(U_{t+1}),  from U_T = final."""

from collections.abc import Sequence

from ..arguments import check_model
from ..backends import choose
from ..pure import MDP, ModelError
from ..pure.guards.checks import check_count, check_gamma
from ..results.horizon import HorizonResult

MAX_HORIZON = 1_000_000
MAX_VALUES = 50_000_000  # states times stages; each takes about 40 bytes


def solve_horizon(
    mdp: MDP,
    horizon: int,
    *,
    gamma: float | None = None,
    final: Sequence[float] | None = None,
    backend: str = "auto",
) -> HorizonResult:
    """The best expected reward over `horizon` steps, exact but for rounding.

    `final` is what each state is worth once the steps are used up; 0 by default. γ defaults to the
    world's usual one, or else to 1.
    """
    check_model(mdp)
    horizon, backend = check_count("the horizon", horizon, 1), choose(backend).name
    gamma = check_gamma(next(each for each in (gamma, mdp.gamma, 1.0) if each is not None))
    if horizon > (most := min(MAX_HORIZON, max(MAX_VALUES // mdp.num_states, 1))):
        raise ModelError(
            f"a policy for each of {horizon:,} stages is too much to keep; with "
            f"{mdp.num_states:,} states the limit is {most:,}. Use solve for so long a run"
        )
    textbook = choose(backend).textbook
    utilities, policy = textbook.backward_induction(mdp, gamma=gamma, horizon=horizon, final=final)
    return HorizonResult(mdp, gamma, horizon, utilities, policy, backend)
