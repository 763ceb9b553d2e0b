"""`tabmdp.check`, on answers and functions as students write them."""

import numpy as np
import pytest

import tabmdp
from tabmdp import ModelError, check
from tabmdp.checking import homework

GRID = tabmdp.load("4x3")
ROWS = [[0.812, 0.868, 0.918, 1], [0.762, None, 0.660, -1], [0.705, 0.655, 0.611, 0.388]]


def shop():
    def step(state, action):
        return [(1.0, "open" if action == "unlock" else "shut", float(state == "open"))]

    return tabmdp.from_function(step, start="shut", actions=["lock", "unlock"])


def test_utilities_in_any_container():
    listed = [u for column in zip(*ROWS, strict=True) for u in column]
    array = np.array(listed, dtype=float)
    by_number = {state: u for state, u in enumerate(listed) if u is not None}
    for answer in ROWS, listed, tuple(listed), array, array[:, None], by_number:
        assert check(GRID, utilities=answer)
    report = check(GRID, utilities=by_number | {8: 0.7})
    assert not report and report.details["utilities"]["wrong_states"] == [8]
    assert "0.7, not 0.611" in str(report)


def test_answers_by_name():
    right, wrong = dict.fromkeys(["shut", "open"], "unlock"), {"shut": "lock", "open": "unlock"}
    for policy in right, right.get, ["unlock", "unlock"], np.array([1, 1]):
        assert check(shop(), policy=policy, utilities={"open": 2, "shut": 1}, gamma=0.5)
    assert "'shut'" in str(check(shop(), policy=wrong, gamma=0.5))
    assert check(shop(), policy=[2, 2], gamma=0.5, one_based=True)
    assert check(shop(), utilities={"shut": 0, "open": 2}, value_of=wrong, gamma=0.5)
    assert not check(shop(), utilities={"shut": 1, "open": 2}, value_of=wrong, gamma=0.5)


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        ({}, "utilities=..."),
        ({"utilities": [1]}, "needs 2 entries"),
        ({"utilities": {"ajar": 1}}, "no state is named 'ajar'"),
        ({"policy": ["lock", "kick"]}, "'kick' is no number, nor one of"),
        ({"policy": [1, 1], "tolerance": -1}, "tolerance"),
    ],
)
def test_bad_answers_are_refused(answer, says):
    with pytest.raises(ModelError, match=says):
        check(shop(), gamma=0.5, **answer)


def sweeps(measure):
    def value_iteration(mdp, gamma, epsilon=0.001):
        U = dict.fromkeys(mdp.states, 0.0)
        while True:
            old, delta = dict(U), 0
            for s in mdp.states:
                worths = (sum(p * old[t] for p, t in mdp.transitions(s, a)) for a in mdp.actions(s))
                U[s] = mdp.reward(s) + gamma * max(worths, default=0)
                delta = max(delta, measure(U[s] - old[s]))
            if delta <= epsilon * (1 - gamma) / gamma:
                return U

    return value_iteration


def policy_iteration(P, R, discount):
    policy, states = np.zeros(len(R), int), np.arange(len(R))
    while True:
        V = np.linalg.solve(np.eye(len(R)) - discount * P[policy, states], R)
        Q = P @ V
        if (Q.max(0) <= Q[policy, states] + 1e-9).all():
            return V, policy
        policy = Q.argmax(0)


def test_right_functions_pass():
    def calc_eu(mdp, s, U, a):
        return sum(p * U[t] for p, t in mdp.transitions(s, a))

    assert check(sweeps(abs)) and check(calc_eu) and check(policy_iteration)
    assert check(policy_iteration, "value_iteration")
    assert check(lambda mdp, pi: tabmdp.evaluate(mdp, pi).utilities, "policy_evaluation")


def test_a_wrong_function_gets_the_smallest_world_the_working_and_a_hint():
    report = check(sweeps(float))
    details = report.details["value_iteration"]
    assert not report and details["world"]["name"] == "slow-loss"
    assert "EU(0, 0)" in str(report) and "ignores decreases" in details["hints"][0]


def test_accidents_are_verdicts(monkeypatch):
    monkeypatch.setattr(homework, "SECONDS", 0.2)
    assert "hang" in str(check(sweeps(lambda change: 1)))
    assert "IndexError" in str(check(lambda mdp: [][0], "value_iteration"))
    assert "needs 2 entries" in str(check(lambda mdp: 3, "value_iteration"))


def test_an_unclear_function_is_refused():
    with pytest.raises(ModelError, match="with a kind from"):
        check(lambda mdp: [])
    with pytest.raises(ModelError, match="the parameter grid"):
        check(lambda grid: [], "value_iteration")
