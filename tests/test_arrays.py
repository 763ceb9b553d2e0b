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

from tabmdp import ModelError, from_arrays

AXES = ("state", "action", "next")
P = np.array([[[0.5, 0.5, 0], [0, 0, 1]], [[0, 1, 0], [0.25, 0, 0.75]], [[1, 0, 0], [0, 0.5, 0.5]]])
R = np.arange(18.0).reshape(3, 2, 3)
FORMS = {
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
        ({"state_names": "aab"}, "3 different names"),
    ],
)
def test_faults_are_named(change, words):
    with pytest.raises(ModelError, match=words):
        from_arrays(**{"P": P, "R": R, "layout": "state,action,next"} | change)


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
