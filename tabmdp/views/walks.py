"""A policy at work: one trial in the real simulator, with the running score."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ..backends import choose
from ..pure import MDP, ModelError, run_trials
from ..solving import evaluate

MOST_SWEPT = 50_000  # states / (1 − γ), up to which even pure Python sweeps within seconds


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
    utilities, error = _utilities(mdp, policy, gamma, backend)
    moments: list[Moment] = []

    def agent(state: int, reward: float, step_reward: float) -> int:
        _, score, discounted = moments[-1] if moments else (state, 0.0, 0.0)
        if moments:  # a move's reward belongs to the step in which it was made
            discounted += gamma ** (len(moments) - 1) * step_reward
        discounted += gamma ** len(moments) * reward
        moments.append(Moment(state, score + step_reward + reward, discounted))
        return policy[state]

    aims = _ranks(utilities, 2 * error) if mdp.has_adversary else None
    run_trials(mdp, agent, 1, seed, max_steps=steps, adversary_utilities=aims)
    return Walk(moments, utilities[moments[0].state])


def _utilities(
    mdp: MDP, policy: Sequence[int], gamma: float, backend: str
) -> tuple[Sequence[float], float]:
    """The policy's utilities, and how far each may stray with the backend.

    The textbook's sweeps give the same bits on both, so they serve wherever they are quick.
    """
    if mdp.num_states <= MOST_SWEPT * (1 - gamma):
        sweep = choose(backend).textbook.policy_evaluation
        with suppress(ModelError):  # rounding forbids so small an ε
            return sweep(policy, mdp, gamma=gamma, epsilon=1e-12 * mdp.rows.smallest_reward), 0.0
    result = evaluate(mdp, policy, gamma, backend=backend)
    return result.utilities, result.error_bound


def _ranks(utilities: Sequence[float], window: float) -> list[int]:
    """Each state's place from the worst up. Those too close to tell apart share a place."""
    ranks, rank, level = [0] * len(utilities), 0, -math.inf
    for state in sorted(range(len(utilities)), key=utilities.__getitem__):
        if utilities[state] > level + window:
            rank, level = rank + 1, utilities[state]
        ranks[state] = rank
    return ranks
