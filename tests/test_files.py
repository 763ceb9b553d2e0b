"""The lab's files, maps, archives, and `tabmdp convert`."""

import json
import math
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from file_helpers import contents, loaded, packer, round_trip, utilities  # noqa: F401
from models import CASES, ROOT, go, model, random_model

import tabmdp
from tabmdp import ModelError, worlds

pytestmark = pytest.mark.usefixtures("packer")

LAB = "2\n1\n0\n0.75\n0\n0.25\n0\n1 0\n0\n-1 5\n1\n"
MAP = "noise = 0.1\nstep_reward = -0.5\ngamma = 0.9\nG = 10\n\nS . G\n. # -\n"


def saved_model():
    """What tests/data/version1.npz holds. That file must open in every later release."""
    mdp = model(
        {0: [(0.5, 0, 1), (0.5, 1, 2)], 1: go(2, -1)},
        {1: go(2, 3)},
        {},
        {},
        rewards=[0, 0.5, 10, 0],
        terminal=[2],
        start=[0.25, 0.75, 0, 0],
        state_names=[(3, "low"), "é", 7, (None, (1.5, True))],
        action_names=["wait", "go"],
    )
    return replace(mdp, gamma=0.9)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LAB.replace("\n", " \r\n\r\n"),
        LAB.replace("\n", "\t").strip(),
        LAB.replace("0.75", "3/4").replace("0.25", "0,25"),
        LAB.replace("0.75", "7.5E-1").replace("2\n", "2.0\n"),
    ],
)
def test_lab_files_as_people_save_them(tmp_path, text):
    assert utilities(loaded(tmp_path, "a.mdp", text), 1) == pytest.approx([1, 5])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("2\n1\n", "1000000000\n1\n", "a model has from 1 to 200,000,000 states"),
        ("2\n1\n", "100000000\n1\n", "the file ends early"),
        ("2\n1\n", "2\n-1\n", "line 2: the header"),
        ("0.25", "nan", "line 6: state 0, action 0: the probability of state 1 is nan"),
        ("0.25", "-0.25", "line 6: state 0, action 0: the probability"),
        ("0.25", "0.5", "lines 4, 6: state 0, action 0: the probabilities sum to 1.25"),
        ("0.25", "x", "line 6: 'x' is not a number"),
        ("0\n-1", "1\n-1", "line 9: state 0's action list takes whole numbers from 0 to 0"),
        ("-1 5", "-1 inf", "line 10: the reward of state 1 is inf"),
        ("-1 5", "-1 5,000", "line 10: '5,000' is ambiguous"),
        ("5\n1", "5\n2", "line 11: the list of terminal states"),
        (" 5\n1\n", "", "the file ends early: the list of rewards"),
    ],
)
def test_faults_in_lab_files(tmp_path, old, new, words):
    with pytest.raises(ModelError, match="bad.mdp: " + words):
        loaded(tmp_path, "bad.mdp", LAB.replace(old, new))


@pytest.mark.parametrize(
    "name", ["terminal_id_unknown", "state_without_actions", "row_really_not_stochastic"]
)
def test_the_error_cases_as_files(tmp_path, name):
    case = next(case for case in CASES if case["name"] == name)
    actions, states, _ = np.shape(case["P"])
    available = case.get("available", [range(actions)] * states)
    numbers = [states, actions, 0, *np.transpose(case["P"]).ravel(), *map(len, available)]
    numbers += [a for listed in available for a in listed] + [0] * states + case["terminal"]
    words = {
        "terminal_id_unknown": "terminal states takes whole numbers from 0 to 2, not 3",
        "state_without_actions": "state 2, which is not terminal and has no available action",
        "row_really_not_stochastic": "state 1, action 1: the probabilities sum to 1.3",
    }
    with pytest.raises(ModelError, match=words[name]):
        loaded(tmp_path, "case.mdp", "\n".join(map(str, numbers)))


def test_a_map_with_settings(tmp_path):
    mdp = loaded(tmp_path, "a.grid", MAP)
    assert (mdp.gamma, mdp.shape) == (0.9, (3, 2))
    assert mdp.rows.rewards.tolist() == [-0.5] * 4 + [10, -1]
    assert mdp.transitions(0, 3) == [(0.05, 0), (0.05, 1), (0.9, 2)]
    typed = "\ufeffS.G \r\n.#-\r\n\r\nNoise: 10%\r\nstep reward = -1/2\r\nGAMMA=0,9\r\nG : 10"
    assert contents(loaded(tmp_path, "b.grid", typed)) == contents(mdp)
    given = worlds.grid(MAP, noise=0, terminal_rewards={"-": -7})
    assert (given.transitions(0, 3), given.reward(5)) == ([(1.0, 2)], -7)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("0.1", "2", "line 1: noise must be a number from 0 to 1"),
        ("0.9", "1.1", "line 3: gamma must be"),
        ("10", "nan", "line 4: the reward of G must be a finite number"),
        ("noise", "nois", "line 1: 'nois' cannot be set"),
        ("gamma", "noise", "line 3: noise is set twice"),
        ("G = 10", "", "line 6: 'G' is not one of .* `G = 10`"),
        (" -\n", "\n", "line 7 has 2 cells"),
    ],
)
def test_faults_in_maps(tmp_path, old, new, words):
    with pytest.raises(ModelError, match="bad.grid: " + words):
        loaded(tmp_path, "bad.grid", MAP.replace(old, new))


@pytest.mark.parametrize("noise", [0, 0.2, 1 / 3, 1])
@pytest.mark.parametrize("text", [MAP, "S.+", "#\n.\n+", "S#\n#+", "é = 3\n^ = 4\n.é^"])
def test_maps_round_trip(tmp_path, text, noise):
    mdp = worlds.grid(text, noise)
    assert contents(round_trip(mdp, tmp_path, ".grid")) == contents(mdp)


def test_archives_keep_everything(tmp_path):
    built_in = [tabmdp.load("16x4"), tabmdp.load("catmouse").with_adversary(0.5), saved_model()]
    for mdp in built_in + [random_model(seed) for seed in range(40)]:
        assert contents(round_trip(mdp, tmp_path, ".npz")) == contents(mdp)


def tuple_model(size):
    """With 3 states, what tests/data/version1_tuples.npz holds."""
    names = [(state // 2, ["low", ("high", None)][state % 2]) for state in range(size)]
    return model(*[{0: go(0)}] * size, state_names=names)


def test_many_tuples_as_names(tmp_path):
    mdp = tuple_model(10_001)
    again = round_trip(mdp, tmp_path, ".npz")
    assert contents(pickle.loads(pickle.dumps(again))) == contents(mdp)
    assert list(again.state_names[-2:]) == mdp.state_names[-2:]


def test_version_1_still_opens():
    assert contents(tabmdp.load(ROOT / "tests/data/version1_tuples.npz")) == contents(
        tuple_model(3)
    )
    assert contents(tabmdp.load(ROOT / "tests/data/version1.npz")) == contents(saved_model())


def tampered(folder, change):
    with np.load(ROOT / "tests/data/version1.npz") as archive:
        arrays = dict(archive)
    header = json.loads(arrays["tabmdp"].tobytes())
    for name, value in change.items():
        if name in header:
            header[name] = value
        else:
            arrays[name] = np.array(value, arrays[name].dtype) if type(value) is list else value
    arrays["tabmdp"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez_compressed(folder / "a.npz", **arrays)
    return tabmdp.load(folder / "a.npz")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "version 2 .* upgrade"),
        ({"probabilities": [0.5, math.nan, 1]}, r"\(3, 'low'\), action 0 .* is nan"),
        ({"probabilities": [1.5, -0.5, 1]}, "is -0.5"),
        ({"probabilities": [0.5, 0.6, 1]}, "sum to 1.1"),
        ({"probabilities": [1.0]}, "probabilities does not fit"),
        ({"successors": [0, 9, 2]}, "leads to 9"),
        ({"successors": [0, 3, 2]}, "not terminal and has no available action"),
        ({"successors": np.array([None] * 3)}, "must be a vector of int32"),
        ({"rewards": [0, math.inf, 0, 0]}, "not finite"),
        ({"action_rewards": [1.5, -math.inf, 3]}, "reward is -inf"),
        ({"action_rewards": [9, -1, 3]}, "not the means"),
        ({"transition_rewards": [math.nan, 2, 0]}, "reward is nan"),
        ({"actions": [1, 1, 1]}, "listed twice"),
        ({"num_actions": 1, "action_names": None}, "actions run from 0 to 0"),
        ({"distribution": [0, 1, -1]}, "distribution does not fit"),
        ({"first_row": [0, 3, 2, 3, 3]}, "first_row does not fit"),
        ({"terminal": [0, 0, 2, 0]}, "terminal does not fit"),
        ({"start_states": [0, 3]}, "the start, state 3"),
        ({"start_probabilities": [0.5, 0.75]}, "the start: .* sum to 1.25"),
        ({"state_names": ["a", "a", "b", "c"]}, "4 different names"),
        ({"state_names": {"parts": [[1, 2, 3, 4]]}, "state_codes": [0, 1, 2, 2]}, "4 different"),
        ({"state_names": {"parts": [[1, 2, 3, 4]]}, "state_codes": [0, 1, 2, 4]}, "4 different"),
        ({"shape": [5]}, "shape"),
        ({"gamma": 2}, "gamma must be"),
        ({"rho": 0.5}, "adversary"),
    ],
)
def test_an_archive_is_not_trusted(tmp_path, change, words):
    with pytest.raises(ModelError, match="a.npz: .*" + words):
        tampered(tmp_path, change)


def test_an_archive_off_by_rounding_or_byte_order_is_mended(tmp_path):
    change = {"probabilities": np.array([0.500001, 0.500001, 1], ">f8")}
    assert contents(tampered(tmp_path, change)) == contents(saved_model())


def test_archives_that_are_not_ours(tmp_path):
    ours = (ROOT / "tests/data/version1.npz").read_bytes()
    with pytest.raises(ModelError, match="cut short"):
        loaded(tmp_path, "a.npz", ours[:-40])
    np.savez(tmp_path / "b.npz", P=np.eye(2))
    with pytest.raises(ModelError, match="from_arrays"):
        tabmdp.load(tmp_path / "b.npz")
    with zipfile.ZipFile(tmp_path / "c.npz", "w") as archive:
        archive.writestr("tabmdp.npy", zipfile.ZipFile(tmp_path / "b.npz").read("P.npy"))
    with pytest.raises(ModelError, match="must be a vector"):
        tabmdp.load(tmp_path / "c.npz")
    claim = ours.replace(b"(4,), }" + b" " * 9, b"(1000000000,), }", 1)
    with pytest.raises(ModelError, match=r"200,000,000 states|damaged"):
        loaded(tmp_path, "d.npz", claim)


def test_a_refusal_leaves_the_old_file(tmp_path):
    refused = [
        (saved_model(), "a.mdp", "distribution of starts"),
        (model({0: go(0, 1), 1: go(0, 2)}), "a.mdp", "rewards on actions"),
        (worlds.cat_and_mouse(9), "a.mdp", "dense table has 215,233,605 numbers"),
        (tabmdp.load("catmouse"), "a.grid", "only a grid world"),
        (replace(tabmdp.load("4x3"), start=(0.5, 0.5) + (0,) * 10), "a.grid", "only a grid"),
        (tabmdp.load("4x3"), "a.txt", "suffix must be"),
    ]
    for mdp, name, words in refused:
        (tmp_path / name).write_text("precious")
        with pytest.raises(ModelError, match=words):
            tabmdp.save(mdp, tmp_path / name)
    assert {path.read_text() for path in tmp_path.iterdir()} == {"precious"}


def test_convert_through_every_format(tmp_path, cli):
    source, notes = "16x4", ""
    for suffix in (".grid", ".npz", ".csv", ".mdp"):
        status, output, note = cli("convert", source, source := tmp_path / f"a{suffix}")
        assert (status, output) == (0, "")
        assert utilities(tabmdp.load(source)) == pytest.approx(utilities(tabmdp.load("16x4")))
        notes += note
    assert "a.csv does not keep the board, the usual gamma (0.99)" in notes
    assert cli("convert", source, tmp_path / "b.npz", "--gamma", 0.5, "--rho", 1)[0] == 0
    assert tabmdp.load(tmp_path / "b.npz").gamma == 0.5
    assert cli("convert", source, tmp_path / "missing/b.npz")[0] == 2
