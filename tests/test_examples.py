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


@pytest.fixture
def drawn(capsys, tmp_path, monkeypatch):
    """Runs an example that writes one picture, and returns its variables."""

    def draw(name):
        monkeypatch.chdir(tmp_path)
        names, _ = run(name, capsys)
        assert [(p.stem, p.stat().st_size > 9000) for p in tmp_path.iterdir()] == [(name, True)]
        return names

    return draw


def test_aima_17_2(drawn):
    names = drawn("aima_17_2")

    def arrows(result):  # in reading order, with + where any move will do
        best = map(result.optimal_actions, [0, 3, 6, 1, 7, 2, 5, 8, 11])
        return "".join("+" if len(each) == 4 else "".join("^v<>"[a] for a in each) for each in best)

    books = [">>>^^^<<<", ">>>^>>>>^", ">>>^^^>^<", ">>>^<^<<v", "++<+<+++v"]
    assert list(map(arrows, names["results"].values())) == books
    for inside, outside, policy in (-0.0851, -0.0849, 2), (-0.0220, -0.0222, 3):  # its thresholds
        assert arrows(names["solved"](inside)) == books[policy] != arrows(names["solved"](outside))


def test_aima_17_5(drawn):
    names = drawn("aima_17_5")
    top, beside, start, *others = (line.get_ydata() for line in names["left"].lines)
    ends = [line[-1] for line in (top, beside, start, *others)]
    assert ends == pytest.approx([1, 0.918, 0.705, 0.611, 0.388], abs=5e-4)  # Figure 17.3
    assert start[5] == pytest.approx(-0.2) and start[6] > 0  # until a path to the +1 is found
    sweeps = names["sweeps_needed"](0.9, 0.01)
    assert 20 * 0.9**sweeps <= 0.01 < 20 * 0.9 ** (sweeps - 1)


def test_aima_21_3(drawn):
    names = drawn("aima_21_3")
    ends = [line.get_ydata()[-1] for line in names["left"].lines]
    assert ends == pytest.approx([1, 0.918, 0.812, 0.705, 0.660], abs=0.05)
    assert names["rms"][0] > 0.3 and names["rms"][19] < 0.15 and names["rms"][-1] < 0.05


def test_cliff_walking(drawn):
    """Q-learning knows the 13 moves along the edge, but falls off; SARSA keeps away, and earns."""
    sarsa, q = drawn("cliff_walking")["results"].values()
    late = [sum(result.mean("reward")[25:]) / 25 for result in (sarsa, q)]
    assert late == pytest.approx([-27, -50], abs=5)
    assert q.exact[0] == pytest.approx(-13) and q.band("loss")[-1].high < 1e-5
    assert sarsa.band("loss")[-1].low >= 2 - 1e-5


def test_dyna_maze(drawn):
    """The book's agents take about 25, 5 and 3 trials to come near the 14 moves."""
    lengths = [result.mean("length") for result in drawn("dyna_maze")["results"].values()]
    none, some, many = (1 + [n < 25 for n in each].index(True) for each in lengths)
    assert 20 <= none <= 32 and 4 <= some <= 7 and many == 3
    assert all(14 < each[-1] < 20 for each in lengths)
