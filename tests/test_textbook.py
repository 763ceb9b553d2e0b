"""The planning functions against exact fractions, and on the traps in their pseudocode."""

import math

import exact
import pytest
from models import go, model, outcome, random_model, random_policy

import tabmdp
from tabmdp import ModelError, worlds


def floats(values):
    return pytest.approx([float(value) for value in values], abs=1e-6)


@pytest.mark.parametrize("gamma", [0, 0.5, 0.9])
def test_discounted_models_against_exact_fractions(backend, gamma):
    for seed in range(40):
        mdp = random_model(seed, states=6)
        best, policy = exact.solve(mdp, gamma), random_policy(mdp, seed)
        for epsilon in (0.1, 1e-9):
            utilities = backend.value_iteration(mdp, gamma=gamma, epsilon=epsilon)
            assert max(abs(u - b) for u, b in zip(utilities, best, strict=True)) < epsilon
            optimal = backend.policy_iteration(mdp, gamma=gamma, epsilon=epsilon, seed=seed)
            assert floats(best) == exact.evaluate(mdp, optimal, gamma)
        utilities = backend.policy_evaluation(policy, mdp, gamma=gamma, epsilon=1e-9)
        assert utilities == floats(exact.evaluate(mdp, policy, gamma))


def test_undiscounted_models_against_exact_fractions(backend):
    solved = refused = 0
    for seed in range(250):
        mdp = random_model(seed, states=4, actions=2, branching=2, rewards=(-2, -1, 0, 0, 0, 1))
        try:
            best = exact.solve(mdp, 1)
        except exact.Undefined:
            continue
        utilities = outcome(backend.value_iteration, mdp, gamma=1, epsilon=1e-10)
        if "cannot be established" in utilities:
            assert mdp.rho == 0
        elif isinstance(utilities, str):
            assert ("-inf" in utilities, "+inf" in utilities) == (
                -math.inf in best,
                math.inf in best,
            )
            refused += 1
        else:
            assert utilities == floats(best)
            for policy in (
                backend.greedy_policy(mdp, utilities, gamma=1),
                backend.policy_iteration(mdp, gamma=1, epsilon=0.1, seed=seed),
            ):
                assert floats(best) == exact.evaluate(mdp, policy, 1)
            solved += 1
    assert solved > 80 and refused > 40


def test_lookahead_by_hand(backend):
    mdp = model({1: [(0.25, 1, 0), (0.75, 2, 0)], 3: go(1)}, {}, {}, terminal=[1, 2])
    utilities = [0, -4, -8]
    assert backend.calc_eu(mdp, 0, utilities, 1) == -7
    assert backend.calc_eu(mdp.with_adversary(0.5), 0, utilities, 1) == -7.5
    assert backend.calc_meu(mdp, 0, utilities) == (-4, 3)
    assert backend.calc_meu(mdp, 1, utilities) == (0, 0)
    assert backend.calc_eu(mdp, 1, utilities, 0) == 0


def test_rounding_ties_go_to_the_lowest_action_but_the_value_is_the_maximum(backend):
    mdp = model({0: go(1), 1: go(2)}, {}, {}, terminal=[1, 2])
    assert backend.calc_meu(mdp, 0, [0, 0.3, 0.1 + 0.2]) == (0.1 + 0.2, 0)


def test_a_huge_penalty_blurs_no_other_choice(backend):
    choices = {0: go(1), 1: go(2, 1.0), 2: go(2, 1.0 + 1e-9)}
    mdp = model(choices, {}, {}, terminal=[1, 2], rewards=[0, -1e18, 0])
    assert backend.policy_iteration(mdp, gamma=0.9, epsilon=1e-6) == [2, 0, 0]


@pytest.mark.parametrize("function", ["value_iteration", "policy_iteration"])
def test_the_sealed_cell_is_named_at_gamma_one(backend, function):
    with pytest.raises(ModelError, match="-inf for state 60:"):
        getattr(backend, function)(tabmdp.load("16x4"), gamma=1, epsilon=1e-6)


def test_a_policy_that_never_finishes_is_named(backend):
    with pytest.raises(ModelError, match="-inf for states 0, 1, 2"):
        backend.policy_evaluation([2] * 12, tabmdp.load("4x3"), gamma=1, epsilon=1e-6)


def test_a_free_loop_does_not_keep_an_overestimate(backend):
    """Sweeps from zeros would wait, and then grab the 1 just before the -10 comes due."""
    mdp = model({0: go(0), 1: go(1, 1.0)}, {0: go(2, -10.0)}, {}, terminal=[2])
    assert backend.value_iteration(mdp, gamma=1, epsilon=1e-9) == [0, -10, 0]
    guess = {"utilities": [5, 5, 5], "gamma": 1, "epsilon": 1e-9}
    assert backend.policy_evaluation([0, 0, 0], mdp, **guess) == [0, -10, 0]


def test_policy_iteration_at_gamma_one_on_a_grid_where_random_policies_take_ages():
    mdp = worlds.grid("S" + "." * 29 + "\n" + ("." * 30 + "\n") * 28 + "." * 29 + "+")
    policy = tabmdp.accel.policy_iteration(mdp, gamma=1, epsilon=1e-6)
    utilities = tabmdp.accel.policy_evaluation(policy, mdp, gamma=1, epsilon=1e-12)
    assert utilities == floats(tabmdp.accel.value_iteration(mdp, gamma=1, epsilon=1e-12))


def test_sweeps_that_rounding_keeps_apart_are_named(backend):
    mdp = model({0: go(1, 1e9)}, {0: go(0, -1e9)}, {0: go(2, 1e-9)})
    with pytest.raises(ModelError, match="epsilon is below rounding"):
        backend.value_iteration(mdp, gamma=0.99, epsilon=1e-9)
    assert backend.policy_iteration(mdp, gamma=0.99, epsilon=1e-9) == [0, 0, 0]


def test_overflow_is_named(backend):
    with pytest.raises(ModelError, match="overflow"):
        backend.value_iteration(model({0: go(0, 1e308)}), gamma=0.9, epsilon=1e300)


def test_a_crawl_is_named():
    with pytest.raises(ModelError, match="too close to 1"):
        tabmdp.accel.value_iteration(model({0: go(0, 1.0)}), gamma=1 - 1e-12, epsilon=1e-6)
