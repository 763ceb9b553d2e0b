"""A policy at work: one trial in the real simulator, with the running score."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from ..pure import MDP, run_trials
from ..solving import evaluate


class Moment(NamedTuple):
    state: int
    score: float  # the rewards so far, this state's included
    discounted: float


class Walk(NamedTuple):
    moments: list[Moment]
    expected: float  # the discounted score of an endless walk from the same state, on average


def walk(
    mdp: MDP, policy: Sequence[int], gamma: float, steps: int, seed: int, backend: str = "auto"
) -> Walk:
    """Follow the policy to a terminal state, or for `steps` moves. An adversary knows it."""
    utilities = evaluate(mdp, policy, gamma, backend=backend).utilities
    moments: list[Moment] = []

    def agent(state: int, reward: float, step_reward: float) -> int:
        _, score, discounted = moments[-1] if moments else (state, 0.0, 0.0)
        if moments:  # a move's reward belongs to the step in which it was made
            discounted += gamma ** (len(moments) - 1) * step_reward
        discounted += gamma ** len(moments) * reward
        moments.append(Moment(state, score + step_reward + reward, discounted))
        return policy[state]

    most = sys.float_info.max  # the simulator takes only finite utilities
    aims = [min(max(utility, -most), most) for utility in utilities] if mdp.rho < 1 else None
    run_trials(mdp, agent, 1, seed, max_steps=steps, adversary_utilities=aims)
    return Walk(moments, utilities[moments[0].state])
