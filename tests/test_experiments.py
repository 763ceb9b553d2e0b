"""`learn` with a user's own agent, and the rewards and estimates on its curves."""

import json
import random
import re
from collections import defaultdict

import numpy as np
import pytest
from models import ROOT, go, model

import tabmdp
from tabmdp import ModelError, accel, learn, pure, views
from tabmdp.pure import passive_td, q_learning
from tabmdp.pure.guards.rates import check_exploration

GRID = tabmdp.load("4x3")
WANDERER = """
import random

def wanderer(mdp, seed):
    rng = random.Random(seed)
    return lambda state, reward, paid: rng.choice(mdp.actions(state) or [0])
"""


def copied_q(mdp, seed):
    how = check_exploration(None, 0, 1, seed, True)
    return q_learning.QLearningAgent(mdp, mdp.gamma, pure.Schedule(), how)


def test_an_own_agent_gets_the_curves_of_the_built_in_one():
    built_in = learn(GRID, "q", trials=50, runs=2, track=[2])
    for make in copied_q, lambda mdp, seed: accel.QLearningAgent(mdp, gamma=1, seed=seed):
        own = learn(GRID, make, trials=50, runs=2, track=[2])
        assert own.to_csv() == built_in.to_csv() and own.q_values == built_in.q_values
        assert own.agent == ("copied_q" if make is copied_q else "QLearningAgent")


def test_a_passive_own_agent_is_measured_against_its_policy():
    class Mine(passive_td.PassiveTDAgent):
        passive, policy = True, [0] * 12

        def __init__(self, mdp, seed):
            super().__init__(mdp, self.policy, mdp.gamma, pure.Schedule())

    own, built_in = learn(GRID, Mine, trials=20), learn(GRID, "td", policy=[0] * 12, trials=20)
    assert own.curve == built_in.curve


@pytest.mark.parametrize(
    "table",
    [[[1, 2], []], np.array([[1, 2], [0, 0]]), {0: {0: 1, 1: 2}}, defaultdict(int, {(0, 1): 2})],
)
def test_any_usual_table_is_read(table):
    def agent(state, reward, paid):
        return 0

    agent.Q = table
    mdp = model({0: go(1, 3), 1: go(1, 1)}, {}, terminal=[1])
    result = learn(mdp, lambda mdp, seed: agent, gamma=1, trials=3)
    assert (result.utilities, result.policy, result.reward) == ([2, 0], [1, 0], 3)
    assert (result.error, result.loss) == pytest.approx((1, 2), abs=1e-5)


@pytest.mark.parametrize(
    ("make", "settings", "cause"),
    [
        (lambda state, reward, paid: 0, {}, "a fresh agent for each run"),
        (lambda mdp, seed: None, {}, "must return an agent"),
        (lambda mdp, seed: lambda *_: 7, {}, "action 7 is not available"),
        (lambda mdp, seed: lambda *_: 0, {"until": 0.1, "trials": 1}, "q_values or utilities"),
        (lambda mdp, seed: accel.SarsaAgent(mdp, gamma=0.5), {}, "gamma is 0.5"),
        (copied_q, {"epsilon": 0.1}, "set yours in make_agent"),
        ("q", {"track": [4]}, "is a wall"),
        ("q", {"track": [12]}, "not a state"),
        ("q", {"every": 1, "trials": 10**6}, "at most 100,000 points"),
        ("dyna-q", {"planning_steps": -1}, "planning_steps must be"),
    ],
)
def test_mistakes_are_named(make, settings, cause):
    with pytest.raises(ModelError, match=cause):
        learn(GRID, make, **settings)


def test_reward_and_length_are_means_since_the_last_point():
    trials = []

    def make(mdp, seed):
        rng, so_far = random.Random(seed), []

        def agent(state, reward, paid):
            so_far.append(reward + paid)
            if mdp.is_terminal(state):
                trials.append((sum(so_far), len(so_far) - 1))
                so_far.clear()
            return rng.randrange(4)

        return agent

    result = learn(GRID, make, trials=10, every=4)
    assert (result.checkpoints, result.error, result.policy) == ([4, 8, 10], None, None)
    for point, first in zip(result.curve, (0, 4, 8), strict=True):
        assert (point.reward, point.length) == pytest.approx(np.mean(trials[first : first + 4], 0))
    assert [panel.get_ylabel() for panel in views.plot_learning(result).axes] == ["reward a trial"]


def test_states_are_tracked_by_name():
    mdp = model({0: go(1, 5)}, {0: go(2, 1)}, {}, {}, terminal=[2, 3], state_names=[1, 0, "a", "b"])
    result = learn(mdp, gamma=1, trials=1, track=[0, "b"])
    assert result.curve[0].estimates == {0: 1, "b": None}
    assert json.loads(result.to_json())["curve"][0]["estimates"] == {"0": 1, "b": None}
    assert result.to_csv().splitlines()[0].endswith("U(0),U(b)")


def test_the_command_prints_the_answer_and_then_maps(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "mine.py").write_text(WANDERER)
    agents = f"dyna-q,{tmp_path / 'mine.py'}:wanderer"
    status, output, _ = cli("learn", "4x3", "--agent", agents, "--trials", 99, "--track", 2)
    assert status == 2  # the wanderer has no estimate to track
    status, output, _ = cli("learn", "4x3", "--agent", agents, "--trials", 99, "--epsilon", 0.5)
    result = learn(GRID, "dyna-q", trials=99, epsilon=0.5)
    order = f"largest error {result.error:.4g}", "wanderer, 99 trials", views.to_text(result)
    assert status == 0 and sorted(order, key=output.index) == list(order)
    assert "defines no function" in cli("learn", "4x3", "--agent", f"{tmp_path}/mine.py:x")[2]
    assert "No such file" in cli("learn", "4x3", "--agent", f"{tmp_path}/none.py:x")[2]


def test_the_agent_in_the_docs_learns():
    page, names = (ROOT / "docs/learning.md").read_text("utf-8"), {}
    exec(re.search("```python\n(import random.*?)```", page, re.S)[1], names)
    assert names["result"].rms_error < 0.1 and names["result"].loss < 0.1
