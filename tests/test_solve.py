"""`solve` and `evaluate`: the bound is true, the policy is as good as promised, and it ends."""

import math
import random
from fractions import Fraction

import exact
import pytest
from models import ANSWERS, CASES, go, model, outcome, random_model, random_policy

import tabmdp
from tabmdp import ModelError, evaluate, solve

REWARDS = {
    "plain": (-2, -1, -0.5, 0, 0, 0.1, 1),
    "ties": (0, 1),
    "tiny": (-3e-200, 0, 1e-200),
    "huge": (-7e15, 3e14, 1e15),
    "mixed": (-1e12, -1, 1e-9, 0, 0.3),
}


def check_proof(result, truth, tolerance=None):
    assert tolerance is None or result.error_bound <= tolerance
    assert result.error_bound == max(result.error_bounds)
    for value, true, bound in zip(result.utilities, truth, result.error_bounds, strict=True):
        assert value == true or abs(Fraction(value) - true) <= bound


def check_policy(result, truth):
    followed = exact.evaluate(result.mdp, result.policy, result.gamma)
    for own, best, bound in zip(followed, truth, result.error_bounds, strict=True):
        assert own == best or best - own <= 4 * Fraction(bound)


def from_case(case):
    settings = {key: case[key] for key in ("terminal", "available") if key in case}
    return tabmdp.from_arrays(case["P"], case["R"], layout="action,state,next", **settings)


@pytest.mark.parametrize(
    "case", [c for c in CASES if "utilities" in c.get("expect", {})], ids=lambda c: c["name"]
)
def test_faults_that_other_tools_had(case, backend_name):
    result, expected = solve(from_case(case), case["gamma"], backend=backend_name), case["expect"]
    assert result.utilities == pytest.approx(expected["utilities"], abs=1e-9)
    assert [result.optimal_actions(s) for s in result.mdp.states] == expected["optimal_actions"]
    assert result.policy == [min(best, default=0) for best in expected["optimal_actions"]]


@pytest.mark.parametrize("rewards", REWARDS.values(), ids=REWARDS)
@pytest.mark.parametrize("gamma", [0, 0.3, 0.95, 1 - 1e-6])
def test_the_bound_holds_against_exact_fractions(gamma, rewards):
    for seed in range(25):
        mdp = random_model(seed, states=6, rewards=rewards)
        policy = random_policy(mdp, seed)
        best, followed = exact.solve(mdp, gamma), exact.evaluate(mdp, policy, gamma)
        size = max(map(abs, rewards)) / (1 - gamma) ** 2
        for backend in ("pure", "accel"):
            result = solve(mdp, gamma, backend=backend)
            check_proof(result, best, max(1e-6, 1e-13 * size))
            check_policy(result, best)
            check_proof(evaluate(mdp, policy, gamma, backend=backend), followed)


@pytest.mark.parametrize("scale", [1, 1e-200, 1e15])
def test_the_bound_holds_at_gamma_one(scale):
    proved = infinite = 0
    for seed in range(300):
        rewards = [scale * reward for reward in (-2, -1, -1, 0, 0, 0, 1)]
        mdp = random_model(seed, states=4, actions=2, branching=2, rewards=rewards)
        policy = random_policy(mdp, seed)
        try:
            best, followed = exact.solve(mdp, 1), exact.evaluate(mdp, policy, 1)
        except exact.Undefined:
            continue
        for backend in ("pure", "accel"):
            for result, truth in [
                (outcome(solve, mdp, 1, backend=backend), best),
                (outcome(evaluate, mdp, policy, 1, backend=backend), followed),
            ]:
                if isinstance(result, str):
                    undecided = "cannot be established" in result and mdp.rho == 0
                    assert undecided or all(map(math.isinf, truth)), (seed, result)
                else:
                    check_proof(result, truth, max(1e-6, 1e-10 * scale))
                    check_policy(result, truth)
                    proved += 1
                    infinite += any(map(math.isinf, truth))
    assert proved > 700 and infinite > 60


@pytest.mark.parametrize("gamma", [0.5, 0.99])
def test_the_bound_holds_where_sweeps_stop_early(monkeypatch, backend_name, gamma):
    """Small models are polished by elimination. Here they get the large ones' treatment."""
    for module in ("discounted", "bracket", "solutions"):
        monkeypatch.setattr(f"tabmdp.solving.{module}.SMALL", 0)
    monkeypatch.setattr("tabmdp.solving.plain_engine.ELIMINATION_WORK", -1e9)
    monkeypatch.setattr("tabmdp.solving.methods.TINY", 0)
    for seed in range(60):
        mdp = random_model(seed)
        best = exact.solve(mdp, gamma)
        for tolerance in (1, 1e-3, 1e-9):
            result = solve(mdp, gamma, tolerance, backend_name)
            check_proof(result, best, tolerance)
            check_policy(result, best)


@pytest.mark.parametrize("answer", ANSWERS["grids"] + ANSWERS["catmouse"])
def test_the_courses_policies(answer, backend_name):
    mdp = tabmdp.load(answer.get("world", "catmouse")).with_adversary(answer.get("rho", 1))
    result = solve(mdp, answer["gamma"], backend=backend_name)
    assert (result.policy, result.backend) == (answer["policy"], backend_name)
    shown = [None if mdp.is_wall(s) else u for s, u in enumerate(result.utilities)]
    assert shown == pytest.approx(answer["utilities"], abs=1e-9)


def test_the_sealed_cell_is_infinite_and_the_rest_is_solved(backend_name):
    result = solve(tabmdp.load("16x4"), 1, backend=backend_name)
    nearly = solve(tabmdp.load("16x4"), 1 - 1e-7, tolerance=1)
    assert result.utilities.pop(60) == -math.inf and nearly.utilities.pop(60) < -1e5
    assert result.utilities == pytest.approx(nearly.utilities, abs=1e-5)
    assert result.policy == nearly.policy


def test_no_finite_state_is_an_error(backend_name):
    case = next(case for case in CASES if case["name"] == "gamma_one_unbounded")
    with pytest.raises(ModelError, match=r"gamma = 1 .* states 0, 1: unbounded .* terminal"):
        solve(from_case(case), 1, backend=backend_name)


def test_a_cycle_that_neither_gains_nor_loses_is_an_error(backend_name):
    mdp = model({0: go(1, 1.0), 1: go(2)}, {0: go(0, -1.0)}, {}, terminal=[2])
    with pytest.raises(ModelError, match="cannot be established for states 0, 1"):
        solve(mdp, 1, backend=backend_name)


def test_a_fair_gamble_is_no_gain(backend_name):
    mdp = model({0: [(0.3, 0, 7.0), (0.7, 0, -3.0 + 4e-16)]})
    assert solve(mdp, 1, backend=backend_name).utilities == [0]


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_a_huge_penalty_that_is_avoided_costs_no_precision(backend_name, gamma):
    choices = {0: go(1), 1: go(2, 1.0), 2: go(2, 1.0 + 1e-9), 3: go(2, -1e18)}
    mdp = model(choices, {}, {}, terminal=[1, 2], rewards=[0, -1e18, 0])
    result = solve(mdp, gamma, 1e-10, backend_name)
    assert (result.policy[0], result.optimal_actions(0)) == (2, [2])


def test_a_tolerance_below_rounding_names_the_bound_reached(backend_name):
    mdp = model({0: [(0.3, 0, 1e12), (0.7, 1, 1e12)]}, {0: go(0, 3e12)})
    with pytest.raises(ModelError, match=r"at most 1e-06: the best bound was .*, in state [01]\."):
        solve(mdp, 0.99, 1e-6, backend_name)
    assert 1e-6 < solve(mdp, 0.99, backend=backend_name).error_bound < 1e3


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_overflow_is_named(backend_name, gamma):
    mdp = model({0: go(1, 1e308)}, {0: go(2, 1e308)}, {}, terminal=[2])
    with pytest.raises(ModelError, match="overflow"):
        solve(mdp, gamma, backend=backend_name)


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_a_model_of_terminals_alone(backend_name, gamma):
    assert solve(model({}, terminal=[0], rewards=[3]), gamma, backend=backend_name).utilities == [3]


def test_any_guess_gives_the_same_answer(backend_name):
    mdp, rng = tabmdp.load("16x4"), random.Random(0)
    for gamma in (0.99, 1):
        cold = solve(mdp, gamma, backend=backend_name)
        for guess in (cold.utilities, [None] * 64, [rng.uniform(-1e9, 1e9) for _ in range(64)]):
            warm = solve(mdp, gamma, backend=backend_name, utilities=guess)
            assert (warm.policy, warm.utilities) == (cold.policy, pytest.approx(cold.utilities))


@pytest.mark.parametrize(
    "change",
    [{"gamma": None}, {"gamma": 2}, {"tolerance": 0}, {"threads": 0}, {"backend": "gpu"}],
    ids=str,
)
def test_bad_settings_are_named(change):
    with pytest.raises(ModelError, match=next(iter(change))):
        solve(model({0: go(0)}), **{"gamma": 0.5} | change)


def test_the_default_tolerance_gives_way_to_rounding(backend_name):
    rare, more, less = 2**-20, 1 + 1e-9, 1 - 1e-12
    mdp = model(
        {0: go(0, 1), 1: [(0.75, 0, more), (0.25, 2, more)]},
        {0: [(0.5, 0, more), (0.5, 3, more)], 1: [(rare, 0, less), (1 - rare, 1, less)]},
        {0: go(2, 1), 1: go(1, 1)},
        {0: [(0.75, 1, less), (0.25, 2, less)], 1: go(3, less)},
    )
    check_proof(solve(mdp, 0.9999, backend=backend_name), exact.solve(mdp, 0.9999), 1e-5)
