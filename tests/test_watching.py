"""What a student can steer in the textbook functions: the model, the start and the loop."""

import pytest
from models import go, model, watched

import tabmdp
from tabmdp import ModelError

WORLD = tabmdp.load("4x3")


class Corridor:
    """Three cells and an exit. It has only what a model must have."""

    states = range(4)

    def actions(self, state):
        return [0, 1] if state < 3 else []

    def transitions(self, state, action):
        return [(0.5, state + 1), (0.5, state)] if action else [(1.0, state)]

    def reward(self, state):
        return -1.0 if state < 3 else 0.0


def test_any_object_with_the_interface_is_a_model(backend):
    settings = {"gamma": 1, "epsilon": 1e-12}
    utilities = backend.value_iteration(Corridor(), **settings)
    assert utilities == pytest.approx([-6, -4, -2, 0])
    assert backend.policy_iteration(Corridor(), **settings) == [1, 1, 1, 0]
    assert backend.greedy_policy(Corridor(), utilities, gamma=1) == [1, 1, 1, 0]
    assert backend.policy_evaluation([1] * 4, Corridor(), **settings) == pytest.approx(utilities)
    assert backend.calc_meu(Corridor(), 0, [0, 2, 0, 0]) == (1, 1)
    assert backend.calc_eu(Corridor(), 0, [0, 2, 0, 0], 0) == 0
    assert backend.backward_induction(Corridor(), gamma=1, horizon=2)[0][0] == [-2, -2, -1.5, 0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"transitions": lambda self, s, a: [(0.5, s)]}, "state 0, action 0: .* sum to 0.5"),
        ({"transitions": lambda self, s, a: [(1.0, "exit")]}, "transitions are"),
        ({"states": "abcd"}, "states are 0, 1, 2"),
    ],
)
def test_a_faulty_model_is_named(backend, change, words):
    with pytest.raises(ModelError, match=words):
        backend.value_iteration(type("Faulty", (Corridor,), change)(), gamma=0.5, epsilon=1e-3)


def test_a_name_is_no_model(backend):
    with pytest.raises(ModelError, match="str has no states"):
        backend.value_iteration("4x3", gamma=0.5, epsilon=1e-3)


def test_a_learned_model_can_be_evaluated(backend):
    policy = backend.policy_iteration(WORLD, gamma=1, epsilon=1e-6)
    agent = backend.PassiveADPAgent(WORLD, policy, gamma=1, epsilon=1e-10)
    backend.run_trials(WORLD, agent, 30)
    again = backend.policy_evaluation(policy, agent.model, gamma=1, epsilon=1e-10)
    assert again == pytest.approx([utility or 0 for utility in agent.utilities])


def test_each_sweep_is_shown(backend):
    sweeps = watched(backend.value_iteration, model({0: go(0, 1.0)}), gamma=0.5, epsilon=0.2)
    assert sweeps == [([1], 1), ([1.5], 0.5), ([1.75], 0.25), ([1.875], 0.125)]


def test_only_true_ends_the_sweeps(backend):
    def evaluate(watch):
        mdp = model({0: go(0, 1.0)})
        return backend.policy_evaluation([0], mdp, gamma=0.5, epsilon=1e-9, watch=watch)

    assert evaluate(lambda utilities, delta: delta < 0.3) == [1.75]
    assert evaluate(lambda utilities, delta: utilities.clear() or 1) == [pytest.approx(2)]
    with pytest.raises(ZeroDivisionError):
        evaluate(lambda utilities, delta: 1 / 0)
    with pytest.raises(ModelError, match="watch must be a function"):
        evaluate("print")


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_policy_iteration_starts_where_it_is_told(backend, gamma):
    first = [3 if WORLD.actions(state) else 0 for state in WORLD.states]
    rounds = watched(backend.policy_iteration, WORLD, gamma=gamma, policy=first, epsilon=1e-12)
    assert rounds[0] == (first, pytest.approx(tabmdp.evaluate(WORLD, first, gamma).utilities))
    assert rounds[-1][0] == tabmdp.solve(WORLD, gamma).policy


def test_one_round_of_policy_iteration(backend):
    settings, first = {"gamma": 0.9, "epsilon": 1e-12}, [1] * 12
    improved = backend.policy_iteration(WORLD, **settings, policy=first, watch=lambda *_: True)
    utilities = backend.policy_evaluation(first, WORLD, **settings)
    for state, action in enumerate(improved):
        best, _ = backend.calc_meu(WORLD, state, utilities)
        assert backend.calc_eu(WORLD, state, utilities, action) == pytest.approx(best)
    assert improved != tabmdp.solve(WORLD, 0.9).policy


def test_a_first_policy_that_never_ends_is_mended(backend):
    policy = backend.policy_iteration(WORLD, gamma=1, epsilon=1e-6, policy=[2] * 12)
    assert policy == tabmdp.solve(WORLD).policy
