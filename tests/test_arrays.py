"""One model through every form that `from_arrays` takes."""

import itertools
import math
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from models import ROOT

from tabmdp import ModelError, from_arrays, solve

AXES = ("state", "action", "next")
P = np.array([[[0.5, 0.5, 0], [0, 0, 1]], [[0, 1, 0], [0.25, 0, 0.75]], [[1, 0, 0], [0, 0.5, 0.5]]])
R = np.arange(18.0).reshape(3, 2, 3)


class Frame:
    """Like pandas': NumPy gets its numbers, and a loop its columns' labels."""

    iloc = None

    def __init__(self, values, columns=None):
        self.values = values
        self.axes = [range(len(values)), columns or range(len(values[0]))]

    def __array__(self, dtype=None, copy=None):
        return np.asarray(self.values)

    def __len__(self):
        return len(self.values)

    def __iter__(self):
        return iter(self.axes[1])


def boxed(items):
    box = np.empty(len(items), object)
    for place, item in enumerate(items):
        box[place] = item
    return box


FORMS = {
    "np.matrix": lambda a, layout: [matrix.view(np.matrix) for matrix in a],
    "frames": lambda a, layout: tuple(map(Frame, a)),
    "objects": lambda a, layout: a.astype(object),
    "boxed": lambda a, layout: boxed([boxed(matrix) for matrix in a]),
    "mixed": lambda a, layout: boxed([sp.csr_matrix(a[0]), *map(Frame, a[1:])]),
    "lists": lambda a, layout: a.tolist(),
    "array": lambda a, layout: a,
    "float32": lambda a, layout: a.astype(np.float32),
    "matrices": lambda a, layout: [sp.csc_array(matrix) for matrix in a],
    "matrix": lambda a, layout: (
        sp.csr_matrix(a.reshape(-1, 3)) if layout[2] == "next" else sp.coo_array(a.reshape(3, -1))
    ),
}


def outcomes(mdp):
    return [{a: mdp.outcomes(s, a) for a in mdp.actions(s)} for s in mdp.states]


@pytest.mark.parametrize("layout", list(itertools.permutations(AXES)), ids=",".join)
def test_every_layout_and_form(layout):
    expected = [
        {a: [(P[s, a, t], t, R[s, a, t]) for t in range(3) if P[s, a, t]] for a in range(2)}
        for s in range(3)
    ]
    order = [AXES.index(axis) for axis in layout]
    forms = [form for name, form in FORMS.items() if name != "matrix" or layout[1] != "next"]
    for p_form, r_form in itertools.product(forms, repeat=2):
        given = p_form(P.transpose(order), layout), r_form(R.transpose(order), layout)
        assert outcomes(from_arrays(*given, layout=",".join(layout))) == expected


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_three_ways_to_rule_an_action_out(form):
    holed, by_pair, by_entry = P.copy(), np.zeros((3, 2)), np.zeros((3, 2, 3))
    holed[1, 0] = 0
    by_pair[1, 0] = by_pair[2, 1] = by_entry[1, 0] = by_entry[2, 1, 2] = -math.inf
    by_entry[0, 0, 2] = -math.inf  # a transition that cannot happen rules nothing out
    for rewards, available in [(by_pair, None), (by_entry, None), ([0] * 3, [[1, 0], [1], [0]])]:
        mdp = from_arrays(form(holed, AXES), rewards, layout=",".join(AXES), available=available)
        assert [mdp.actions(state) for state in mdp.states] == [[0, 1], [1], [0]]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"layout": None}, "layout must name"),
        ({"layout": "action,state,next"}, r"shape \(3, 2, 3\), which is not \[action, state"),
        ({"P": [[[1, 0], [1]]]}, "differ in length"),
        ({"P": [[["a"]]]}, "array of numbers"),
        ({"P": P.astype(complex)}, "array of numbers"),
        ({"P": -P}, "state 0, action 0: the probability of state 0 is -0.5"),
        ({"P": sp.eye(4, 3)}, "a row for each state-action pair"),
        ({"R": np.zeros((2, 3))}, r"\[state, action\] \(3, 2\)"),
        ({"R": [[0, 0], [0, math.nan], [0, 0]]}, "state 1, action 1: the reward is nan"),
        ({"available": [[True, False]] * 3}, "numbers of actions"),
        ({"available": [[1, 1]] * 3}, "twice"),
        ({"terminal": [False, False, True]}, "not a mask"),
        ({"terminal": [0, 0, 1]}, "not a mask"),
        ({"terminal": 2}, "numbers of states"),
        ({"available": [0, 0, 0]}, "a list of actions for each"),
        ({"R": np.ma.masked_equal(R, 3)}, "masked"),
        ({"R": [np.ma.masked_equal(matrix, 3) for matrix in R]}, "masked"),
        ({"P": [Frame(P[0]), Frame(P[1]), Frame(P[2], [2, 1, 0])]}, "same labels in two orders"),
        ({"P": [sp.eye(2, 3), sp.eye(3)]}, "differ in shape"),
        ({"P": dict(enumerate(P))}, "array of numbers"),
        ({"P": P.reshape(6, 3)}, "give s_indices and a_indices"),
        ({"state_names": "aab"}, "3 different names"),
    ],
)
def test_faults_are_named(change, words):
    with pytest.raises(ModelError, match=words):
        from_arrays(**{"P": P, "R": R, "layout": "state,action,next"} | change)


@pytest.mark.parametrize("layout", [None, "state,action,next", "action,state,next"])
@pytest.mark.parametrize("form", [sp.csr_matrix, np.array, lambda rows: sp.csr_array(rows.T)])
@pytest.mark.parametrize("shape", [(6,), (6, 1), (1, 6)])
def test_one_matrix_with_a_flat_r_is_ambiguous(layout, form, shape):
    with pytest.raises(ModelError, match=r"give s_indices and a_indices; .* reshape R"):
        from_arrays(form(P.reshape(6, 3)), np.ones(shape), layout=layout)


def test_a_flat_r_where_p_shows_the_pairs():
    assert from_arrays(P, range(6), layout="state,action,next").action_reward(2, 0) == 4
    assert from_arrays(sp.eye(3), range(3), layout="state,action,next").reward(2) == 2


@pytest.mark.parametrize("form", [np.ndarray.tolist, np.array, sp.csr_matrix, sp.coo_array, Frame])
@pytest.mark.parametrize("seed", range(5))
def test_feasible_pairs_in_any_order(form, seed):
    rng = np.random.default_rng(seed)
    pairs = [(s, a) for s in range(4) for a in rng.choice(9, rng.integers(1, 4), replace=False)]
    states, actions = rng.permutation(pairs).T
    Q, paid = rng.multinomial(4, [0.25] * 4, len(pairs)) / 4, rng.random((len(pairs), 4))
    for rewards, each in (paid[:, 0], paid[:, [0] * 4]), (form(paid), paid):
        expected = [{} for _ in range(4)]
        for row, (state, action) in enumerate(zip(states, actions, strict=True)):
            expected[state][action] = [(Q[row, t], t, each[row, t]) for t in range(4) if Q[row, t]]
        mdp = from_arrays(form(Q), rewards, s_indices=states, a_indices=actions.tolist())
        assert outcomes(mdp) == expected


PAIRS = {
    "P": sp.csr_matrix([[0.5, 0.5], [0, 1], [0, 1], [0, 1]]),
    "R": [5, 10, 20, -1],
    "s_indices": [0, 0, 0, 1],
    "a_indices": [0, 1, 2, 0],
}


def test_feasible_pairs_with_the_other_settings():
    assert solve(from_arrays(**PAIRS), 0.9).utilities == pytest.approx([11, -10], abs=1e-5)
    names = {"state_names": ["new", "worn"], "action_names": ["keep", "rent", "sell", "burn"]}
    mdp = from_arrays(**PAIRS | {"R": [5, 10, -math.inf, -1]}, terminal=[1], start=1, **names)
    assert (mdp.start, mdp.num_actions, mdp.actions(0), mdp.actions(1)) == (1, 4, [0, 1], [])
    assert solve(mdp, 0.5).by_name["new"][:2] == (pytest.approx(10, abs=1e-5), "rent")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"a_indices": None}, "a_indices is missing"),
        ({"a_indices": [2, 1, 2, 0]}, "rows 0 and 2 are both state 0, action 2"),
        ({"a_indices": [0, -1, 2, 0]}, r"a_indices\[1\] is -1"),
        ({"a_indices": [0, 1, 2**40, 0]}, r"a_indices\[2\] is 1099511627776"),
        ({"a_indices": [0, 0.5, math.nan, 0]}, r"a_indices\[1\] is 0.5"),
        ({"s_indices": [1, 1, 1, 2]}, r"s_indices\[3\] is 2, .* from 0 to 1"),
        ({"s_indices": [0, 0, 1]}, "each of P's 4 rows"),
        ({"s_indices": [0] * 4, "a_indices": range(4)}, "state 1, which is not terminal"),
        ({"R": [1, 2]}, r"must be \[pair\] \(4,\)"),
        ({"R": [0, math.nan, 0, 0], "s_indices": [0, 1, 0, 1]}, "state 1, action 1: the reward"),
        ({"P": P}, "one matrix"),
        ({"layout": "state,action,next"}, "take the place of layout"),
        ({"action_names": "ab"}, "3 different names"),
    ],
)
def test_faults_in_feasible_pairs(change, words):
    with pytest.raises(ModelError, match=words):
        from_arrays(**PAIRS | change)


def test_feasible_pairs_are_not_padded():
    count = 100_000
    each = np.arange(count)
    stay = sp.identity(count, format="csr")
    tracemalloc.start()
    mdp = from_arrays(stay, each, s_indices=each, a_indices=each)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert mdp.outcomes(count - 1, count - 1) == [(1, count - 1, count - 1)]
    assert peak < 400 * count


def test_the_model_keeps_its_own_copy():
    mine, rewards = P.copy(), np.ones(3)
    mdp = from_arrays(mine, rewards, layout="state,action,next")
    mine[:], rewards[:] = 0, 0
    assert (mdp.transitions(0, 1), mdp.reward(0)) == ([(1, 2)], 1)


def test_sparse_input_stays_sparse():
    count = 200_000
    ring = sp.csr_matrix((np.ones(count), (np.arange(count), (np.arange(count) + 1) % count)))
    tracemalloc.start()
    mdp = from_arrays([ring, ring], [ring, ring], layout="action,state,next")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert mdp.outcomes(count - 1, 1) == [(1, 0, 1)]
    assert peak < 400 * count


@pytest.mark.subprocess
def test_lists_need_nothing_installed():
    code = "import tabmdp as t; m = t.from_arrays([[[1]]], [[[2]]], layout='next,state,action')"
    code += "; print(round(t.solve(m, gamma=0.5).utilities[0], 3))"
    ran = subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT, capture_output=True)
    assert ran.stdout.strip() == b"4.0"
