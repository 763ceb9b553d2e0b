"""The finite horizon and the average reward, against exact fractions."""

from fractions import Fraction
from itertools import product

import exact
import pytest
from models import go, model, outcome, random_model

import tabmdp
from tabmdp import ModelError, solve_average, solve_horizon


def exact_stages(mdp, horizon, gamma):
    def value(state, action, later):
        steps = (exact.step(mdp, state, action, t) for t in exact.replies(mdp, state, action))
        return min(exact.worth(each, later, gamma) for each in steps)

    stages = [[Fraction(0)] * mdp.num_states]
    for _ in range(horizon):
        best = [max(value(s, a, stages[0]) for a in mdp.actions(s) or [0]) for s in mdp.states]
        stages.insert(0, best)
    return stages, value


@pytest.mark.parametrize("seed", range(25))
def test_backward_induction(seed):
    mdp, gamma = random_model(seed), [1, 0.5][seed % 2]
    plan, twin = (solve_horizon(mdp, 4, gamma=gamma, backend=b) for b in ("accel", "pure"))
    assert (plan.utilities, plan.policy) == (twin.utilities, twin.policy)
    stages, value = exact_stages(mdp, 4, gamma)
    for stage, state in product(range(4), mdp.states):
        taken = value(state, plan.policy[stage][state], stages[stage + 1])
        assert [plan.utilities[stage][state], taken] == pytest.approx([stages[stage][state]] * 2)


def test_the_policy_changes_as_time_runs_out():
    mdp = model({0: go(0, 1), 1: go(1)}, {0: go(1, 3)}, action_names=["spend", "invest"])
    plan = solve_horizon(mdp, 3)
    assert [stage[0].action for stage in plan.by_name] == ["invest", "invest", "spend"]
    assert plan.utilities[0] == [6, 9]
    assert solve_horizon(mdp, 1, final=[0, 1]).optimal_actions(0, 0) == [0, 1]


def test_bad_horizons(backend_name):
    for horizon, words in [(0, "1 or more"), (2.5, "whole number"), (10**9, "limit is 1,000,000")]:
        with pytest.raises(ModelError, match=words):
            solve_horizon(tabmdp.load("4x3"), horizon)
    with pytest.raises(ModelError, match="overflow"):
        solve_horizon(model({0: go(0, 1e308)}), 2, backend=backend_name)


@pytest.mark.parametrize("seed", range(120))
def test_gains_are_the_limit_of_discounting(backend_name, seed):
    mdp, gamma = random_model(seed, states=5), 1 - Fraction(1, 10**15)
    gains = [(1 - gamma) * value for value in exact.solve(mdp, gamma)]
    result = solve_average(mdp, backend=backend_name)
    assert result.gain == result.gains[0]
    earned = [(1 - gamma) * value for value in exact.evaluate(mdp, result.policy, gamma)]
    for state in mdp.states:
        assert abs(result.gains[state] - gains[state]) - 1e-12 <= result.error_bound <= 1e-6
        assert earned[state] >= gains[state] - 2 * result.error_bound - 1e-11


@pytest.mark.parametrize("period", [2, 3, 60])
def test_periodic_chains(period):
    ring = model(*[{0: go((s + 1) % period, s == 0)} for s in range(period)])
    result = solve_average(ring, tolerance=1e-9)
    assert abs(result.gain - 1 / period) <= result.error_bound <= 1e-9
    assert result.bias[:2] == pytest.approx([0, 1 / period - 1], abs=1e-6)


def test_a_toll_that_only_the_long_run_repays():
    result = solve_average(model({0: go(0, 1), 1: go(1, -5000)}, {0: go(1, 2)}))
    assert (result.gain, result.by_name[0].action) == (pytest.approx(2), 1)


def test_parts_that_never_meet_have_their_own_gains(backend_name):
    gamble = [(0.25, 1, 0), (0.75, 2, 0)]
    apart = model({0: go(1, 100), 1: gamble}, {0: go(1, 1)}, {0: go(2, 2)})
    result = solve_average(apart, backend=backend_name)
    assert result.gains == pytest.approx([1.75, 1, 2], abs=1e-9)
    assert (result.gain, result.policy[0]) == (result.gains[0], 1)


def test_no_toll_is_too_high_for_the_long_run(backend_name):
    result = solve_average(model({0: go(0), 1: go(1, -1e9)}, {0: go(1, 1)}), backend=backend_name)
    assert abs(result.gain - 1) <= result.error_bound <= 1e-4
    assert result.policy[0] == 1


def test_what_cannot_be_proved_raises():
    huge = model({0: go(1, 1e12)}, {0: go(0, 0.1)})
    assert "below rounding" in outcome(solve_average, huge, tolerance=1e-9)
    assert 1e-6 < solve_average(huge).error_bound < 0.1
