"""Models from functions and from Gymnasium, and results by name."""

import enum
import math
from fractions import Fraction

import gymnasium
import numpy as np
import pytest
from file_helpers import utilities
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv
from models import random_model

import tabmdp
from tabmdp import ModelError, from_function, from_gymnasium


def gamble(capital, stake):
    yield Fraction(2, 5), capital + stake, capital + stake == 4
    yield Fraction(3, 5), capital - stake, 0


def stakes(capital):
    return range(min(capital, 4 - capital), 0, -1)


def test_names_that_are_integers_are_not_numbers():
    result = tabmdp.solve(from_function(gamble, start=2, actions=stakes), gamma=1)
    assert result.mdp.state_names == (2, 4, 0, 3, 1)
    chances = {name: answer.utility for name, answer in result.by_name.items()}
    assert chances == pytest.approx({0: 0, 1: 0.16, 2: 0.4, 3: 0.64, 4: 0}, abs=1e-6)
    assert (result.policy[0], result.by_name[2].action) == (0, 2)
    assert result.by_name[2].optimal_actions == [2]
    assert result.by_name[0] == (0, None, [])
    assert 5 not in result.by_name
    with pytest.raises(ModelError, match=r"^no state is named '2'; the first is 2$"):
        result.by_name["2"]


def test_a_policy_by_name():
    mdp = from_function(gamble, start=2, actions=stakes)
    timid = tabmdp.policy_by_name(mdp, lambda capital: 1)
    assert timid == tabmdp.policy_by_name(mdp, {1: 1, 2: 1, 3: 1})
    assert tabmdp.evaluate(mdp, timid, 1).by_name[2].utility == pytest.approx(4 / 13, abs=1e-6)
    for choice, words in [
        ({1: 1, 2: 1}, "no action for state 3"),
        ({1: 2, 2: 1, 3: 1}, r"action 2 is not available in state 4 \(named 1\); it has 1"),
        ({9: 1}, "no state is named 9"),
    ]:
        with pytest.raises(ModelError, match=words):
            tabmdp.policy_by_name(mdp, choice)


@pytest.mark.parametrize("seed", range(30))
def test_a_function_describes_the_same_model(seed):
    mdp = random_model(seed).with_adversary(1)
    found = from_function(
        lambda s, a: [(p / 2, (t,), r) for p, t, r in mdp.outcomes(*s, int(a))] * 2,
        start={(s,): 1 / mdp.num_states for s in reversed(mdp.states)},
        actions=lambda s: map(str, reversed(mdp.actions(*s))),
        state_reward=lambda s: mdp.reward(*s),
    )
    assert utilities(found)[::-1] == pytest.approx(utilities(mdp), abs=1e-9)


def test_a_long_chain_and_impossible_moves():
    def step(n, move):
        return [(1, n + move.value, -1), (0, -n - 1, math.nan), (1 - 0.9 - 0.1, -n - 1, 0)]

    moves = enum.Enum("Move", {"STAY": 0, "ON": 1})
    mdp = from_function(step, start=0, actions=moves, terminal=lambda n: n == 9000)
    assert (mdp.num_states, mdp.outcomes(8999, 1)) == (9001, [(1, 9000, -1)])


@pytest.mark.parametrize(
    ("outcomes", "settings", "words"),
    [
        (lambda n: [(1, n + 1, 0)], {"max_states": 50}, "more than 50 states .* latest being 50"),
        (lambda n: [(0.5, 0, 0)], {}, r"state 0 \(named 0\), action 0 \('go'\): .* sum to 0.5"),
        (lambda n: [(math.nan, 0, 0)], {}, "is nan"),
        (lambda n: [(1, 0)], {}, "state 0, action 'go': the function must yield"),
        (lambda n: None, {}, "must yield"),
        (lambda n: [(1, [0], 0)], {}, "unhashable"),
        (lambda n: [(1, 1, "x" if n else 0)], {}, r"\(named 1\), action 0 .* 'x' is not a number"),
        (lambda n: [(1, 0, 0)], {"actions": ["go", "go"]}, "lists an action twice"),
        (lambda n: [(1, 0, 0)], {"actions": lambda n: None}, "must list hashable actions"),
        (lambda n: [(1, 0, 0)], {"actions": 2}, "a list or a function"),
        (lambda n: [(1, 0, 0)], {"start": [0]}, "hashable state"),
        (lambda n: [(1, 1, 0)], {"actions": lambda n: "a"[n:], "terminal": callable}, "not termin"),
    ],
)
def test_faults_in_functions(outcomes, settings, words):
    with pytest.raises(ModelError, match=words):
        from_function(lambda n, _: outcomes(n), **{"start": 0, "actions": ["go"]} | settings)


def test_the_users_own_errors_pass_through():
    def step(state, action):
        yield 1, state, state + "a"

    with pytest.raises(TypeError, match="unsupported operand"):
        from_function(step, start=0, actions=[0])


@pytest.mark.parametrize(
    ("name", "value"),
    [("FrozenLake-v1", 0.5420), ("CliffWalking-v1", -12.248), ("Taxi-v4", 6.3275)],
)
def test_gymnasium_start_values(name, value):
    env = gymnasium.make(name)
    mdp = from_gymnasium(env)
    values = utilities(mdp, 0.99)
    assert sum(p * values[s] for p, s in mdp.starts()) == pytest.approx(value, rel=1e-4)
    assert utilities(from_gymnasium(env.unwrapped.P), 0.99) == values


def test_the_policy_drives_the_real_taxi():
    env, result = gymnasium.make("Taxi-v4"), tabmdp.solve(from_gymnasium("Taxi-v4"), 0.99)
    for seed in range(20):
        state, _ = env.reset(seed=seed)
        promised, earned, weight, over = result.utilities[state], 0, 1, False
        while not over:
            state, reward, over, truncated, _ = env.step(result.policy[state])
            earned, weight = earned + weight * reward, weight * 0.99
            assert not truncated
        assert earned == pytest.approx(promised, abs=1e-5)


class Tiring(gymnasium.Wrapper):
    def step(self, action):
        state, reward, *rest = self.env.step(action)
        return state, reward - 0.1, *rest


class Restarting(gymnasium.wrappers.TimeLimit):
    def reset(self, **settings):
        self.unwrapped.s = 5
        return 5, {}


class Windy(FrozenLakeEnv):
    def step(self, action):
        return super().step(0)


def with_table(wrapper, table):
    wrapper.P = table
    return wrapper


def test_wrappers_that_change_nothing():
    class Labelled(gymnasium.Wrapper):
        label = "lake"

    lake = gymnasium.make("FrozenLake-v1", render_mode="ansi_list")
    wrapped = Labelled(gymnasium.wrappers.RecordEpisodeStatistics(lake))
    assert utilities(from_gymnasium(wrapped), 0.99)[0] == pytest.approx(0.5420, abs=1e-4)


def test_a_wrapper_with_a_table_of_its_own():
    cliff = gymnasium.make("CliffWalking-v1")
    table = {
        state: {a: [(p, to, r - 0.1, end) for p, to, r, end in row] for a, row in rows.items()}
        for state, rows in cliff.unwrapped.P.items()
    }
    mdp = from_gymnasium(gymnasium.wrappers.TimeLimit(with_table(Tiring(cliff), table), 99))
    assert (mdp.start, utilities(mdp, 1)[36]) == (36, pytest.approx(-1.1 * 13))
    coarse = with_table(Tiring(gymnasium.make("CartPole-v1")), [[[(1, 0, 2, True)]]])
    assert utilities(from_gymnasium(coarse), 1) == pytest.approx([2, 0])


LAKE_POLICY = [0, 3, 3, 3, 0, 0, 0, 0, 3, 1, 0, 0, 0, 2, 1, 0]


def test_lists_may_leave_out_the_added_end(backend, backend_name, tmp_path):
    lake, whole = from_gymnasium("FrozenLake-v1"), [*LAKE_POLICY, 0]
    for policy in LAKE_POLICY, np.array(LAKE_POLICY):
        result = tabmdp.evaluate(lake, policy, 1, backend=backend_name)
        assert (result.utilities[0], result.policy) == (pytest.approx(14 / 17, abs=1e-6), whole)
    learned = tabmdp.learn(lake, "td", policy=LAKE_POLICY, gamma=1, trials=5, backend=backend_name)
    assert (
        learned.policy == list(backend.PassiveTDAgent(lake, LAKE_POLICY, gamma=1).policy) == whole
    )
    values = backend.policy_evaluation(LAKE_POLICY, lake, gamma=1, epsilon=1e-9, utilities=[1] * 16)
    assert backend.calc_meu(lake, 14, values[:16]) == backend.calc_meu(lake, 14, values)
    assert tabmdp.solve_horizon(lake, 1, final=[2] * 16).utilities[1] == [2] * 16 + [0]
    for text in str(LAKE_POLICY), " ".join(map(str, LAKE_POLICY)):
        (tmp_path / "lake.policy").write_text(text)
        assert tabmdp.load_policy(tmp_path / "lake.policy", lake) == whole


def test_no_other_state_may_be_left_out(backend_name):
    with pytest.raises(ModelError, match=r"15 entries for 17 states, .* the added end"):
        tabmdp.evaluate(from_gymnasium("FrozenLake-v1"), LAKE_POLICY[1:], 1, backend=backend_name)
    with pytest.raises(ModelError, match="2 entries for 3 states"):
        tabmdp.evaluate(tabmdp.worlds.grid("..+"), [3, 3], 1, backend=backend_name)


def test_environments_that_their_table_does_not_describe():
    lake = gymnasium.make("FrozenLake-v1")
    for env, words in [
        ("CartPole-v1", "no transition table"),
        ("Nowhere-v0", "Nowhere"),
        (gymnasium.wrappers.TransformReward(lake, abs), "TransformReward may change"),
        (gymnasium.wrappers.TimeLimit(Tiring(lake), 9), "Tiring may change"),
        (Restarting(lake, 9), "Restarting may change"),
        (with_table(Tiring(lake), lake.unwrapped.P), "Tiring may change"),
        (Tiring(with_table(Tiring(lake), {0: {}})), "Tiring may change"),
        (Windy(), "Windy replaces the step of FrozenLakeEnv"),
        (gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle"),
        ({1: {}}, "states must be 0 to 0"),
        ({0: {0: [(1, 0, 0)]}}, "state 0, action 0: P must list"),
        ({0: {0: [(1, 1, 0, False)]}}, "leads to 1, which is not a state"),
    ]:
        with pytest.raises(ModelError, match=words):
            from_gymnasium(env)
