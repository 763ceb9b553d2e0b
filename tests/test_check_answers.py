"""`tabmdp check MODEL`, on policies and utilities as various programs write them."""

import json

import pytest
from models import ROOT

import tabmdp

POLICY = [int(word) for word in (ROOT / "worlds/4x3.policy").read_text().split()]
FIGURE = "0.812 0.762 0.705 0.868 X 0.655 0.918 0.660 0.611 1 -1 0.388"  # AIMA Figure 21.1


@pytest.fixture
def judge(cli, tmp_path):
    def run(what, text, *options, model="4x3"):
        text = text if isinstance(text, str) else "\n".join(map(str, text))
        (tmp_path / "answer").write_bytes(text.encode())
        status, report, message = cli("check", model, f"--{what}", tmp_path / "answer", *options)
        return status, report + message

    return run


@pytest.mark.parametrize(
    "text",
    [
        FIGURE,
        "\ufeff" + FIGURE.replace(" ", "\r\n").replace("-", "−"),
        "[" + FIGURE.replace(" ", ", ").replace("X", "null") + "]",
        "ans =\n\n  Columns 1 through 12\n\n" + FIGURE.replace("X", "NaN"),
        "# utilities\n" + " ".join(f"{float(u):e}" for u in FIGURE.replace("X", "7").split()),
    ],
)
def test_the_books_utilities_pass_however_they_are_written(judge, text):
    assert judge("utilities", text)[0] == 0


def test_wrong_utilities_are_located(judge):
    status, report = judge("utilities", FIGURE.replace("0.611", "0.616"))
    assert status == 1
    assert "in 1 of 11 states" in report and "changes state 8 most" in report
    assert judge("utilities", FIGURE.replace("0.611", "0.616"), "--tolerance", 0.01)[0] == 0
    assert judge("utilities", FIGURE, "--gamma", 0.99)[0] == 1
    assert judge("utilities", FIGURE.replace("0.611", "nan"))[0] == 1
    assert "whole numbers" in judge("utilities", "1 1 1 1 X 1 1 1 1 1 -1 0")[1]


def test_large_utilities_may_have_few_places(judge, tmp_path):
    (tmp_path / "rich.mdp").write_text("1 1 0  1  1  0  1234.5678\n")
    verdicts = [
        judge("utilities", text, "--gamma", 0.5, model=tmp_path / "rich.mdp")[0]
        for text in ("2.4691e+03", "2469.1356", "2.4692e+03", "2469.1000")
    ]
    assert verdicts == [0, 0, 1, 1]


def test_a_policy_is_judged_at_its_gamma(judge):
    assert judge("policy", POLICY)[0] == 0
    status, report = judge("policy", POLICY, "--gamma", 0.99, "--json")
    assert (status, json.loads(report)["policy"]["wrong_states"]) == (1, [8])


def test_matlab_counts_from_one(judge):
    matlab = [f"{action + 1:.7e}" for action in POLICY]
    assert judge("policy", matlab, "--one-based")[0] == 0
    assert "state 9: action 3 " in judge("policy", matlab, "--one-based", "--gamma", 0.99)[1]
    status, report = judge("policy", matlab)
    assert status == 1 and "add --one-based" in report
    assert "drop --one-based" in judge("policy", POLICY, "--one-based")[1]


@pytest.mark.parametrize("rho", [0, 1])
def test_any_tied_action_is_right(judge, rho):
    result = tabmdp.solve(tabmdp.load("catmouse").with_adversary(rho), tolerance=1e-10)
    last = [result.optimal_actions(state)[-1] for state in result.mdp.states]
    assert last != result.policy
    assert judge("policy", last, "--rho", rho, model="catmouse")[0] == 0
    assert judge("policy", last, "--rho", 1 - rho, model="catmouse")[0] == 1


def test_a_tied_action_that_never_finishes_is_wrong(judge, tmp_path):
    (tmp_path / "stay.mdp").write_text("2 2 0  1 0 0 0  0 1 0 0  2 0  0 1  0 1  1\n")
    assert judge("policy", [1, 0], "--gamma", 1, model=tmp_path / "stay.mdp")[0] == 0
    status, report = judge("policy", [0, 0], "--gamma", 1, model=tmp_path / "stay.mdp")
    assert status == 1 and "never finishes" in report


def test_answers_may_come_through_a_pipe(cli):
    printed = cli("value_iteration", 0.99, 0.001, "16x4")[1]
    assert cli("check", "16x4", "--utilities", "-", stdin=printed)[0] == 0


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "0 numbers for 12 states"),
        (FIGURE.replace(".", ","), "not 0,5"),
        ("1.0e+03 *\n" + FIGURE, "line 1: '*'"),
    ],
)
def test_an_unreadable_answer_is_bad_input(judge, text, says):
    status, message = judge("utilities", text)
    assert status == 2 and says in message
