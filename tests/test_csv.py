"""Models with a transition in each row."""

import csv
import random

import exact
import pytest
from file_helpers import contents, loaded, round_trip, utilities
from models import go, model, random_model

import tabmdp
from tabmdp import ModelError

HEADER = "state,action,next_state,probability,reward\n"
ROWS = """high,search,high,0.75,2
high,search,low,0.25,2
high,wait,high,1,0.5
low,search,low,0.5,2
low,search,,0.5,-3
low,recharge,high,1,0
"""
CLEAN = HEADER + ROWS


def reordered(text):
    return "".join(",".join(line.split(",")[::-1]) + "\n" for line in text.splitlines())


def test_a_named_model(tmp_path):
    mdp = loaded(tmp_path, "robot.csv", CLEAN)
    assert mdp.state_names == ("high", "low", "(end)")
    assert [mdp.is_terminal(state) for state in mdp.states] == [False, False, True]
    high = 2 / (1 - 0.9 * 0.75 - 0.9 * 0.25 * 0.9)  # search when high, recharge when low
    assert utilities(mdp) == pytest.approx([high, 0.9 * high, 0])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "\n" + CLEAN.replace("\n", "\n\n,,,,\n \t\n"),
        CLEAN.replace("\n", "  \n").replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        HEADER + ROWS.replace("\n", ",\n"),
        "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
        reordered(CLEAN),
        HEADER.upper() + ROWS,
        "From State,Action,Next State,Prob.,Reward ($)\n" + ROWS,
        "s,a,s',p,r\n" + ROWS,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("0.75", '"0,75"'),
        "The robot's state, action and reward\n\n" + CLEAN,
        CLEAN.replace("0.75", "3/4").replace("0.25", "25%").replace("-3", "−3"),
        HEADER.replace("\n", ",note\n") + ROWS.replace("2\n", '2,"a ""b"",\nc"\n'),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert contents(loaded(tmp_path, "a.csv", text)) == contents(loaded(tmp_path, "b.csv", CLEAN))


@pytest.mark.parametrize("third", ["1/3", "0.33333334", "0.333333"])
def test_thirds_are_made_exact(tmp_path, third):
    rows = "".join(f"{s},0,{t},{third},1\n" for s in range(3) for t in range(3))
    chances = [p for p, _ in loaded(tmp_path, "a.csv", HEADER + rows).transitions(0, 0)]
    assert chances == pytest.approx([1 / 3] * 3, abs=1e-16)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("0.75", "nan", "line 2: state 'high', action 'search': the probability is nan"),
        ("0.25", "-0.25", "line 3: state 'high', action 'search': the probability is -0.25"),
        ("0.25", "0.35", r"lines 2, 3: state 0 \('high'\), action 0 \('search'\): .* 1.1, not 1"),
        ("0.25", "a quarter", "line 3: the probability 'a quarter' is not a number"),
        ("0.25", "1/0", "line 3: the probability '1/0' is not a number"),
        ("0.25", "0,25", "line 3: the header has 5 cells, but this row has 6; put quotes"),
        ("-3", "inf", "line 6: .* the reward is inf"),
        ("-3", "", "line 6: .* the reward is empty"),
        ("-3", '"1,500"', "line 6: the reward '1,500' is ambiguous; write 1500 or"),
        ("search,low,0.25", "search,lo,0.25", "line 3: .* 'lo' has no rows.* typo for 'low'"),
        ("low,search,,0.5,-3", "low,search,low,0.5,2", "lines 5, 6: .* listed twice"),
        ("high,1,0\n", "hi", "line 7: the header has 5 cells, but this row has 3; is the file cut"),
        ("high,wait", ",wait", "line 4: the state is empty"),
        ("high,wait", "high,", "line 4: state 'high': the action is empty"),
        ("high,1,0\n", "high,1,0\nTotal,,,,3.5", "line 8: state 'Total': the action is empty"),
        ("reward", "cost", "line 1: no column is headed 'reward'"),
        ("reward", "reward,p", "line 1: two columns could be the probability"),
        ("reward", "reward,done", "leave the next state empty"),
        (HEADER, "", "there is no header; add the line state,action,next_state"),
        (ROWS, "", "there are no rows"),
    ],
)
def test_faults_are_located(tmp_path, old, new, words):
    with pytest.raises(ModelError, match="bad.csv: .*" + words):
        loaded(tmp_path, "bad.csv", CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("rows", "reward"),
    [
        ("0;0;0;1;1,500", 1.5),
        ("0;0;0;1.0;1.500", 1.5),
        ("0;0;0;1;1.500", None),
        ("0;0;0;1,0;1.500", None),
        ('0,0,0,"1,0","1,500"', 1.5),
        ('0,0,0,1,"1,500"', None),
    ],
)
def test_a_thousands_mark_is_never_guessed(tmp_path, rows, reward):
    text = (HEADER.replace(",", ";") if ";" in rows else HEADER) + rows
    if reward:
        assert loaded(tmp_path, "a.csv", text).action_reward(0, 0) == reward
    else:
        with pytest.raises(ModelError, match="ambiguous"):
            loaded(tmp_path, "a.csv", text)


def test_terminals_walls_and_accents(tmp_path):
    mdp = loaded(tmp_path, "a.csv", HEADER + "wall,,,,\na,go,cafe\u0301,1,1\ncafé,,,1,10\n")
    assert (utilities(mdp), mdp.start) == ([None, 10, 10], 1)


def test_numbers_are_kept_in_any_order(tmp_path):
    mdp = loaded(tmp_path, "a.csv", HEADER + "2,3,,1,5\n1,1,2.0,1,1\n")  # as pandas writes it
    assert (mdp.state_names, mdp.start, mdp.actions(2)) == (None, 1, [3])
    assert utilities(mdp) == pytest.approx([None, 5.5, 5, 0])


@pytest.mark.parametrize("names", [(-1, 1), (7, 10**9), ("007", "7")])
def test_other_numbers_are_names(tmp_path, names):
    text = HEADER + "{0},0,{1},1,1\n{1},0,{1},1,0\n".format(*names)
    assert loaded(tmp_path, "a.csv", text).state_names == names


def test_a_table_with_the_headings_of_other_solvers(tmp_path):
    """A chain in which swimming upstream mostly fails, but pays at the far end."""
    states = [
        {0: [(1.0, max(s - 1, 0), 5.0 if s == 0 else 0.0)]}
        | {1: [(0.75, s, 0.0), (0.25, min(s + 1, 4), 1e4 if s == 4 else 0.0)]}
        for s in range(5)
    ]
    with (path := tmp_path / "chain.csv").open("w", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["idstatefrom", "idaction", "idstateto", "probability", "reward"])
        for s, choices in enumerate(states):
            writer.writerows((s, a, t, p, r) for a in choices for p, t, r in choices[a])
    truth = exact.solve(model(*states), 0.9)
    assert utilities(tabmdp.load(path)) == pytest.approx(truth)


def test_round_trips_keep_the_utilities_and_the_start(tmp_path):
    spread = model({0: go(1, 1)}, {0: go(0)}, {}, start=[0.25, 0.75, 0])
    randoms = [random_model(seed).with_adversary(1) for seed in range(60)]
    for mdp in [spread, *map(tabmdp.load, ["4x3", "16x4", "catmouse"]), *randoms]:
        again = round_trip(mdp, tmp_path, ".csv")
        assert utilities(again) == pytest.approx(utilities(mdp), abs=1e-9)
        assert again.start == mdp.start


def test_awkward_names_survive_and_stay_text(tmp_path):
    names = ("=1+1", "'=x", "-a", "@b", "+c", 'a "b", c', "'plain", "two\nlines", "é;")
    mdp = model(*[{0: go(0)}] * len(names), state_names=names, action_names=["=A1"])
    assert round_trip(mdp, tmp_path, ".csv").names == (names, ("=A1",))
    with open(tmp_path / "model.csv", encoding="utf-8") as file:
        assert not any(cell[0] in "=+-@" for row in csv.reader(file) for cell in row)


def test_what_it_cannot_hold(tmp_path):
    with pytest.raises(ModelError, match="cannot hold an adversary"):
        round_trip(tabmdp.load("catmouse").with_adversary(0), tmp_path, ".csv")
    with pytest.raises(ModelError, match="'1' is empty or not unique"):
        round_trip(model({0: go(0)}, {0: go(0)}, state_names=[1, "1"]), tmp_path, ".csv")
    assert not list(tmp_path.iterdir())


def test_a_large_shuffled_file(tmp_path):
    rng = random.Random(0)
    table = [
        {a: [(1 / 32, t, rng.random()) for t in rng.sample(range(200), 32)] for a in (0, 2)}
        for _ in range(200)
    ]
    lines = [
        f"{s},{a},{t},{p},{r}\n"
        for s, choices in enumerate(table)
        for a in choices
        for p, t, r in choices[a]
    ]
    rng.shuffle(lines)
    assert contents(loaded(tmp_path, "a.csv", HEADER + "".join(lines))) == contents(model(*table))


def ring_rows(size, action="go"):
    return [f"{s},{action},{(s + step) % size},0.5,{s}\n" for s in range(size) for step in (1, 2)]


@pytest.mark.parametrize("action", [0, 900], ids=["few pairs", "many possible pairs"])
def test_a_long_table_in_any_order(tmp_path, action):
    rows = [*ring_rows(700, action), "700,,,1,5\n", *["\n"] * 600]
    random.Random(0).shuffle(rows)
    mdp = loaded(tmp_path, "a.csv", HEADER + "".join(rows))
    assert mdp.is_terminal(700) and mdp.reward(700) == 5
    for state in range(700):
        ahead = sorted((state + step) % 700 for step in (1, 2))
        assert mdp.outcomes(state, action) == [(0.5, to, state) for to in ahead]


@pytest.mark.parametrize("place", [1, 253, 254, 255, 1000])
@pytest.mark.parametrize("row", ["0,b,0,1,much", "0,b,0,1,", "0,b,x,1,0", "0,b", ",b,0,1,0"])
def test_a_fault_far_down_has_its_line(tmp_path, place, row):
    rows = ring_rows(700)
    rows.insert(place, row + "\n")
    above = HEADER + '0,"two\nlines",0,1,0\n\n'
    with pytest.raises(ModelError, match=f"line {5 + place}: "):
        loaded(tmp_path, "a.csv", above + "".join(rows))
