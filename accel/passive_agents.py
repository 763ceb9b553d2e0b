"""The agents that follow a fixed policy."""

from array import array
from collections.abc import Callable, Sequence
from math import isnan

from ..pure.guards.checks import check_epsilon, check_gamma
from ..pure.guards.counting import TALLY_CODES, Tally
from ..pure.guards.seen import Seen
from ..pure.model import MDP
from ..pure.schedule import AVERAGING, BOOK_RATE, Rate, check_rate
from .agents import NativeAgent, schedule_struct, seen_among
from .binding import Bound, pointer, to_list
from .native import Pointer, ffi, lib, run


class PassiveAgent(NativeAgent):
    """`create` is a C function that takes the states, terminals and actions, then `settings`."""

    passive = True

    def __init__(
        self, model: Bound, policy: Sequence[int], create: Callable[..., Pointer], *settings: object
    ) -> None:
        actions = model.policy(policy)
        self.policy = tuple(model.actions(actions))
        agent = create(model.num_states, model.struct.terminal, actions, *settings)
        super().__init__(model, agent, actions, *settings)


class PassiveADPAgent(PassiveAgent):
    """Follows a fixed policy, counts what happens, and evaluates the policy on those counts."""

    def __init__(self, mdp: MDP, policy: Sequence[int], *, gamma: float, epsilon: float) -> None:
        self.gamma, self.epsilon = check_gamma(gamma), check_epsilon(mdp, epsilon)
        super().__init__(Bound(mdp), policy, lib.tm_new_passive_adp, self.gamma, self.epsilon)

    @property
    def utilities(self) -> list[float | None]:
        """The estimate for each state; None for one that the agent has never seen."""
        values = self._model.new("d")
        with self._exclusive() as agent:
            lib.tm_passive_adp_utilities(agent, values)
        return [None if isnan(value) else value for value in to_list(values)]


class TransitionCounter(PassiveAgent):
    """Follows a fixed policy, and only counts what happens."""

    def __init__(self, mdp: MDP, policy: Sequence[int]) -> None:
        super().__init__(Bound(mdp), policy, lib.tm_new_counter)

    def tally(self) -> Tally:
        with self._exclusive() as agent:
            found = ffi.new("tm_tally *")
            lib.tm_size_tally(agent, found)
            sizes = [found.num_places] * 4 + [found.num_places + 1] + [found.num_entries] * 3
            codes = TALLY_CODES.values()
            arrays = [array(code, [0]) * size for code, size in zip(codes, sizes, strict=True)]
            for name, values in zip(Tally._fields, arrays, strict=True):
                setattr(found, name, pointer(values, values.typecode))
            run(lib.tm_fill_tally, agent, found)
        return Tally._make(arrays)


class UtilityLearner(PassiveAgent):
    def __init__(
        self,
        create: Callable[..., Pointer],
        mdp: MDP,
        policy: Sequence[int],
        gamma: float,
        learning_rate: Rate,
    ) -> None:
        self.gamma, self.alpha = check_gamma(gamma), check_rate("learning_rate", learning_rate)
        model = Bound(mdp)
        self._estimates, self._visits = model.new("d"), model.new("q")
        settings = self.gamma, schedule_struct(self.alpha), self._estimates, self._visits
        super().__init__(model, policy, create, *settings)

    @property
    def visits(self) -> list[int]:
        with self._exclusive():
            return to_list(self._visits)

    @property
    def utilities(self) -> list[float | None]:
        """The estimate for each state; None for one that the agent has never seen."""
        return self.seen().utilities_in(self.mdp)

    def seen(self) -> Seen:
        with self._exclusive():
            return seen_among(self._model, self._estimates, self._visits)


class PassiveTDAgent(UtilityLearner):
    """After each move:  U(s) ← U(s) + α(N_s)·(r + γ·U(s′) − U(s))."""

    def __init__(
        self, mdp: MDP, policy: Sequence[int], *, gamma: float, learning_rate: Rate = BOOK_RATE
    ) -> None:
        super().__init__(lib.tm_new_passive_td, mdp, policy, gamma, learning_rate)


class DirectEstimationAgent(UtilityLearner):
    """A state's utility is the mean, over its visits, of the reward that was still to come."""

    def __init__(
        self, mdp: MDP, policy: Sequence[int], *, gamma: float, learning_rate: Rate = AVERAGING
    ) -> None:
        super().__init__(lib.tm_new_direct_estimation, mdp, policy, gamma, learning_rate)
