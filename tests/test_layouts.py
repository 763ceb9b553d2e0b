"""Pictures of Gymnasium's boards, of states that are numbers or pairs, and of plain tables."""

import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel
from models import ROOT, go, model, random_model

import tabmdp
from tabmdp import ModelError, views, worlds
from tabmdp.views.animation import frames
from tabmdp.views.walks import walk

GRID = tabmdp.load("4x3")


def words(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_frozen_lake_is_its_board_and_stays_so_in_a_file(tmp_path):
    tabmdp.save(tabmdp.from_gymnasium("FrozenLake-v1"), tmp_path / "lake.npz")
    result = tabmdp.solve(lake := tabmdp.load(tmp_path / "lake.npz"), 0.99)
    cells = re.findall(r"[←↑↓→]+|[a-z]+", views.to_text(result))
    assert " ".join(cells) == "← ↑ ↑ ↑ ← hole ←→ hole ↑ ↓ ← hole hole → ↓ goal"
    assert result.by_name[14].action == "down" and '"board":{' in views.to_html(lake, 0.9)
    assert (
        "(terminal)" in [*frames(lake, result.policy, walk(lake, result.policy, 0.9, 999, 0))][-1]
    )
    with pytest.raises(ModelError, match="holds only a grid world"):
        tabmdp.save(lake, tmp_path / "lake.grid")


def test_cliff_walking_is_its_board():
    result = tabmdp.solve(tabmdp.from_gymnasium("CliffWalking-v1"), 1)
    *_, edge, bottom = views.to_text(result, width=200).splitlines()
    assert edge.split()[1::2] == [*"→" * 11, "↓"]
    assert bottom.split() == ["-13.000", "↑", *["cliff"] * 10, "goal"]


@pytest.mark.parametrize(
    "steps", [[(0, 1), (0, -1), (1, 0), (-1, 0)], [(-1, 0), (1, 0), (0, 1), (0, -1)]]
)
def test_north_is_up_whether_a_pair_is_x_and_y_or_row_and_column(steps):
    moves = dict(zip(["north", "south", "east", "west"], steps, strict=True))
    (up, _, right, _), start = np.array(steps), (0, 0)
    path = [tuple(map(int, cell)) for cell in (start, up, up + right, up + 2 * right)]

    def step(place, move):
        ahead = place[0] + moves[move][0], place[1] + moves[move][1]
        return [(1, ahead if ahead in path else place, -1)]

    mdp = tabmdp.from_function(step, start=start, actions=moves, terminal=path[-1].__eq__)
    lines = views.to_text(tabmdp.solve(mdp, 1)).splitlines()
    assert [line.split()[2:] for line in lines[1:3]] == [
        ["-2.000", "→", "-1.000", "→", "0.000"],
        ["-3.000", "↑", "######", "######"],
    ]


@pytest.mark.parametrize("side", [3, 15])
def test_other_pairs_are_a_heat_map_with_the_actions_names(side):
    start = {(a, b): side**-2 for a in range(side) for b in range(side)}
    mdp = tabmdp.from_function(
        lambda s, a: [(1, s, a * (s[0] - s[1] + 0.5))], start=start, actions=[-77, 77]
    )
    shown, key = words(views.to_svg(tabmdp.solve(mdp, 0.5))), side > 12
    assert shown.count("77") == side * (side + 1) // 2 + key
    assert shown.count("-77") == side * (side - 1) // 2 + key


def test_numbers_are_a_line_in_their_own_order():
    mdp = model(*({0: go(s, n)} for s, n in enumerate([4, 1, 2])), state_names=["4", "1", "2"])
    line = ElementTree.fromstring(views.to_svg(tabmdp.solve(mdp, 0.5))).find(".//{*}polyline")
    for axis in np.array([point.split(",") for point in line.get("points").split()], float).T:
        assert (axis[1] - axis[0]) / (axis[2] - axis[0]) == pytest.approx(1 / 3, abs=0.01)


def test_a_shape_may_have_jumps():
    """Sutton and Barto's Figure 3.5, where A jumps to A′ and B to B′."""

    def move(column, row, down, right):
        if (row, column) in [(0, 1), (0, 3)]:
            return go(9, 10) if column == 1 else go(17, 5)
        inside = 0 <= row + down < 5 and 0 <= column + right < 5
        return go(5 * (column + right) + row + down) if inside else go(5 * column + row, -1)

    steps = [(-1, 0), (1, 0), (0, -1), (0, 1)]
    mdp = model(*({a: move(*divmod(s, 5), *d) for a, d in enumerate(steps)} for s in range(25)))
    top = views.to_text(tabmdp.solve(views.with_shape(mdp, 5, 5), 0.9)).splitlines()[0].split()
    assert [round(float(u), 1) for u in top[::2]] == [22.0, 24.4, 22.0, 19.4, 17.5]
    for shape in (64, 1), (1, 64), (8, 8), (32, 2), (4, 16):
        with pytest.raises(ModelError, match="the model is not"):
            views.with_shape(tabmdp.load(ROOT / "worlds/16x4.mdp"), *shape)


def test_a_cell_may_be_a_number():
    mdp = worlds.grid(". #  +1\nS −100 .5\n- 0 1e3")
    paid = {state: mdp.reward(state) for state in mdp.states if mdp.is_terminal(state)}
    assert paid == {2: -1, 4: -100, 5: 0, 6: 1, 7: 0.5, 8: 1000}
    assert list(worlds.grid("1 = 7\n+1\nS.").rows.rewards)[::2] == [1, 7]  # still a symbol
    for text, cause in {"S.+1": "spaces around", "S 1,500": "line 1: .*ambiguous"}.items():
        with pytest.raises(ModelError, match=cause):
            worlds.grid(text)


def test_lists_and_agents(backend):
    result = tabmdp.solve(GRID)
    for values in result.utilities, np.array(result.utilities), dict(enumerate(result.utilities)):
        assert views.to_text(values, GRID, policy=result.policy) == views.to_text(result)
    agent = backend.QLearningAgent(GRID, gamma=1)
    backend.run_trials(GRID, agent, 20)
    learned = tabmdp.learn(GRID, "q", trials=20)
    assert words(agent._repr_svg_())[1:] == words(views.to_svg(learned))[1:]
    assert views.to_text(agent.q_values, GRID) == views.to_text(learned.q_values)
    with pytest.raises(ModelError, match="2 entries for 12 states"):
        views.to_svg([1, 2], GRID)


def test_each_q_value_is_in_the_triangle_of_its_move():
    q_values = tabmdp.solve(GRID).q_values
    picture = ElementTree.fromstring(views.to_svg(np.asarray(q_values), GRID))
    assert len(picture.findall(".//{*}polygon")) == 36
    texts = picture.find(".//{*}polygon/..").findall("{*}text")
    ends = [f(texts, key=lambda t, a=a: float(t.get(a))).text for a in "yx" for f in (min, max)]
    assert ends == [f"{q:.3f}" for q in q_values[0].values()]


@pytest.mark.parametrize("seed", range(8))
def test_any_q_values_can_be_drawn(seed):
    q_values = tabmdp.solve(random_model(seed), 0.9).q_values
    rows = views.to_text(q_values).replace("*", "").splitlines()[1:-1]
    for row, own in zip(rows, q_values, strict=True):
        assert list(map(float, row.split()[1:])) == pytest.approx(list(own.values()), abs=0.01)
    assert "Q-value" in words(views.to_svg(q_values))


def test_no_panel_is_empty_and_no_labels_overlap():
    curves = views.plot_learning(tabmdp.learn(GRID, "q", trials=3000, runs=5))
    for figure in curves, views.plot_convergence(GRID):
        figure.draw_without_rendering()
        for panel in figure.axes:
            boxes = [label.get_window_extent() for label in panel.get_yticklabels()]
            assert not any(map(type(boxes[0]).overlaps, boxes, boxes[1:]))
            assert np.isfinite(panel.lines[0].get_ydata()).sum() > 1


@pytest.mark.subprocess
def test_a_fresh_jupyter_kernel_shows_the_pictures(tmp_path, monkeypatch):
    for name in "JUPYTER_RUNTIME_DIR", "IPYTHONDIR":
        monkeypatch.setenv(name, str(tmp_path))
    manager, client = start_new_kernel(cwd=ROOT)

    def shown(code):
        heard = []
        client.execute_interactive(code, output_hook=heard.append, timeout=60)
        (data,) = (message["content"]["data"] for message in heard if "data" in message["content"])
        return data

    try:
        model = shown("import tabmdp; from tabmdp import views; (mdp := tabmdp.load('4x3'))")
        assert "Rewards" in model["image/svg+xml"]
        assert "<polygon" in shown("tabmdp.solve(mdp).q_values")["image/svg+xml"]
        assert "7.000" in shown("views.to_svg([7] * 12, mdp)")["image/svg+xml"]
        for code in "plot_convergence(mdp)", "plot_learning(tabmdp.learn(mdp, trials=9))":
            assert base64.b64decode(shown(f"views.{code}")["image/png"]).startswith(b"\x89PNG")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
