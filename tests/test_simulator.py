"""Trials, the passive ADP agent, and the generators."""

import ctypes
import platform
from collections import Counter

import pytest
from models import ANSWERS, go, model

import tabmdp
from tabmdp import ModelError, accel, pure
from tabmdp.pure.randomness import LabRandom, SplitMix64

POLICY = ANSWERS["grids"][0]["policy"]


def test_splitmix64_matches_its_published_stream():
    generator = SplitMix64(1234567)
    for word in (6457827717110365317, 3203168211198807973, 9817491932198370423):
        assert generator.random() == (word >> 11) / 2**53


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_the_lab_generator_is_glibcs():
    libc, generator = ctypes.CDLL(None), LabRandom()
    libc.srandom(1)
    assert all(generator.random() == libc.random() / (2**31 - 1) for _ in range(1000))


def test_an_agent_stepped_by_hand(backend):
    agent = backend.PassiveADPAgent(tabmdp.load("4x3"), POLICY, gamma=1, epsilon=1e-12)
    assert agent(6, -0.04) == 3
    agent(6, -0.04)  # one bump closes a loop, which cannot be evaluated yet
    assert agent.utilities[6] == -0.04
    agent(9, 1.0, step_reward=0.5)
    assert agent.utilities[6] == pytest.approx(1 - 2 * 0.04 + 0.5)
    agent(2, -0.04)
    agent.end_trial()
    agent(6, -0.04)
    assert [u is not None for u in agent.utilities] == [s in (2, 6, 9) for s in range(12)]
    assert agent.utilities[2] == -0.04


def test_adp_converges_at_gamma_one():
    mdp = tabmdp.load("4x3")
    agent = accel.PassiveADPAgent(mdp, POLICY, gamma=1, epsilon=1e-9)
    accel.run_trials(mdp, agent, 20_000, seed=1)
    truth = [None if s in (8, 11) else u for s, u in enumerate(ANSWERS["grids"][0]["utilities"])]
    assert agent.utilities == pytest.approx(truth, abs=0.04)


def test_either_simulator_runs_either_agent():
    mdp, results = tabmdp.load("4x3"), set()
    for simulator in (pure, accel):
        for home in (pure, accel):
            agent = home.PassiveADPAgent(mdp, POLICY, gamma=0.9, epsilon=1e-4)
            results.add((simulator.run_trials(mdp, agent, 20, seed=5), *agent.utilities))
    assert len(results) == 1


def test_a_subclass_sees_every_percept(backend):
    class Watched(backend.PassiveADPAgent):
        percepts = 0

        def __call__(self, *percept):
            self.percepts += 1
            return super().__call__(*percept)

    mdp = tabmdp.load("4x3")
    agent = Watched(mdp, POLICY, gamma=0.9, epsilon=1e-4)
    assert backend.run_trials(mdp, agent, 5) + 5 == agent.percepts


def test_a_function_is_an_agent_and_is_paid_what_happened(backend):
    mdp = model(
        {0: [(0.25, 2, -1), (0.75, 2, 9)]}, {0: go(2, 4)}, {}, terminal=[2], start=[0.5, 0.5, 0]
    )
    paid = Counter()
    backend.run_trials(mdp, lambda state, _, step_reward: paid.update([step_reward]) or 0, 4000)
    assert paid == pytest.approx({0: 4000, -1: 500, 9: 1500, 4: 2000}, abs=130)  # four sigma


@pytest.mark.parametrize(("rho", "share"), [(0, 1), (0.5, 0.55), (1, 0.1)])
def test_the_adversary_picks_the_worst_successor(backend, rho, share):
    fork = {0: [(0.9, 1, 0), (0.1, 2, 0)]}
    mdp = model(fork, {}, {}, terminal=[1, 2], rewards=[0, 0, -1]).with_adversary(rho)
    agent = backend.PassiveADPAgent(mdp, [0, 0, 0], gamma=1, epsilon=1e-9)
    backend.run_trials(mdp, agent, 1000)
    assert agent.utilities[0] == pytest.approx(-share, abs=0.065)


@pytest.mark.parametrize(("world", "action"), [("catmouse", 0), ("4x3", 2)])
def test_trials_that_cannot_end_ask_for_a_step_limit(backend, world, action):
    mdp = tabmdp.load(world)
    agent = backend.PassiveADPAgent(mdp, [action] * mdp.num_states, gamma=0.5, epsilon=0.1)
    with pytest.raises(ModelError, match="step limit"):
        backend.run_trials(mdp, agent, 1)
    assert backend.run_trials(mdp, agent, 2, max_steps=5) == 10


def test_an_agent_that_never_finishes_is_stopped(backend, monkeypatch):
    monkeypatch.setattr(pure.guards.simulation, "ENDLESS_TRIAL", 100)
    with pytest.raises(ModelError, match="has not ended"):
        backend.run_trials(tabmdp.load("4x3"), lambda *percept: 2, 1)


def test_an_unavailable_action_is_named(backend):
    with pytest.raises(ModelError, match="action 7 is not available in state 2"):
        backend.run_trials(tabmdp.load("4x3"), lambda *percept: 7, 1)
