"""The passive adaptive dynamic programming agent: AIMA Figure 21.2."""

from collections.abc import Sequence

from .guards import undiscounted
from .guards.checks import check_epsilon, check_gamma, check_percept, check_policy
from .guards.stalls import converge
from .learned_model import LearnedModel
from .model import MDP
from .policy_evaluation import evaluation_sweeps


class PassiveADPAgent:
    """Follows a fixed policy, counts what happens, and evaluates the policy on those counts.

    Of `mdp` it uses only the number of states and which of them are terminal.
    """

    passive = True

    def __init__(self, mdp: MDP, policy: Sequence[int], *, gamma: float, epsilon: float) -> None:
        self.gamma, self.epsilon = check_gamma(gamma), check_epsilon(mdp, epsilon)
        self.mdp, self.policy = mdp, tuple(check_policy(mdp, policy))
        self.model = LearnedModel(mdp.states)
        self.estimates = [0.0 for _ in mdp.states]  # U
        self.previous: tuple[int, int] | None = None  # s, a

    def __call__(self, state: int, reward: float, step_reward: float = 0.0) -> int:
        """Learn from a percept, and act. `reward` is R(state); the move here paid `step_reward`."""
        state, reward, step_reward = check_percept(self.mdp, state, reward, step_reward)

        if state not in self.model.rewards:  # a new state
            self.estimates[state] = self.model.rewards[state] = reward
        if self.previous is not None:
            self.model.count(*self.previous, state, step_reward)
        # In mid-trial the model may be a closed loop, whose undiscounted utility is infinite.
        if self.gamma < 1 or undiscounted.is_finite(self.model, self.policy):
            sweeps = evaluation_sweeps(self.policy, self.model, self.estimates, self.gamma)
            self.estimates = converge(sweeps, self.epsilon, self.gamma)
        self.previous = None if self.mdp.is_terminal(state) else (state, self.policy[state])
        return self.policy[state]

    def end_trial(self) -> None:
        """Forget the last move, so that the next trial's start is not taken for its outcome."""
        self.previous = None

    @property
    def utilities(self) -> list[float | None]:
        """The estimate for each state; None for one that the agent has never seen."""
        return [self.estimates[s] if s in self.model.rewards else None for s in self.mdp.states]
