"""Each example runs, and prints what independent arithmetic says that it should."""

import runpy

import exact
import pytest
from models import ROOT

import tabmdp


def run(name, capsys):
    names = runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    return names, capsys.readouterr().out


def test_inventory(capsys):
    names, output = run("inventory", capsys)
    assert f"order 6: worth {float(exact.solve(names['shop'], 0.95)[0]):.2f}" in output


def test_queue(capsys):
    def cost(threshold):  # from the birth-and-death chain's balance equations
        weights = [1.0]
        for waiting in range(1, 31):
            weights.append(weights[-1] * 0.3 / (0.6 if waiting >= threshold else 0.25))
        return sum(w * (n + 8 * (n >= threshold)) for n, w in enumerate(weights)) / sum(weights)

    best = min(range(31), key=cost)
    assert f"from {best} waiting, at a cost of {cost(best):.4f}" in run("queue_control", capsys)[1]


def test_taxi(capsys):
    assert run("gymnasium_taxi", capsys)[1] == "mean start value 6.3275\ndelivered\n"


def test_arrays(capsys):
    assert f"[{2000 / 29:.3f}, {1800 / 29:.3f}]" in run("quantecon_arrays", capsys)[1]
    names, output = run("pymdptoolbox_arrays", capsys)
    assert f"broken: replace, worth {float(exact.solve(names['mdp'], 0.9)[2]):.2f}" in output


@pytest.mark.parametrize("name", ["robot.csv", "cliff.grid"])
def test_files(name):
    mdp = tabmdp.load(ROOT / "examples" / name)
    assert tabmdp.solve(mdp, 0.9).utilities == pytest.approx(exact.solve(mdp, 0.9), abs=1e-6)


def test_three_mice(capsys):
    """Only the mouse that expects a blind cat gets caught, and the others pay in cheese."""
    names, output = run("three_mice", capsys)
    assert (
        output.count("caught 0.0%") == 4 and "A-mouse, clairvoyant cat: on the cheese 0%" in output
    )
    assert names["shares"]([2] * 256, names["world"].with_adversary(0))[1] > 0.9  # sitting still
