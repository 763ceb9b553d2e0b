"""The page of `tabmdp show`: its data, and what Chromium makes of it."""

import json
import re
import time

import pytest
from browser import chromium, resize
from models import go, model, random_model, watched

import tabmdp
from tabmdp import pure, views, worlds
from tabmdp.views import histories

LEFT, UP, RIGHT, TAB, ENTER = "\ue012", "\ue013", "\ue014", "\ue004", "\ue007"
READING_ORDER = [column * 3 + row for row in range(3) for column in range(4)]  # of 4x3


def data_of(html):
    return json.loads(re.search('application/json">(.*)</script>', html)[1])


class Page:
    def __init__(self, browser, folder):
        self.browser, self.path = browser, folder / "page.html"

    def open(self, html, width=1100):
        self.path.write_text(html, "utf-8")
        resize(self.browser, width, 800)
        self.browser.get(self.path.as_uri())

    def click(self, selector, index=0):
        self.browser.find_elements("css selector", selector)[index].click()

    def press(self, keys):
        self.browser.switch_to.active_element.send_keys(keys)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return [t.replace("−", "-") for t in self.browser.execute_script(script, selector)]

    def numbers(self, selector=".cell .value"):
        return [None if text in ("", "?") else float(text) for text in self.texts(selector)]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as driver:
        yield driver


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def on_the_board(utilities):
    return [
        None if s == 4 or utilities[s] is None else round(utilities[s], 3) for s in READING_ORDER
    ]


def check_the_arithmetic(page):
    """Each line of the backup must come to the value beside it, as a student would work it."""
    script = """return [...document.querySelectorAll('.sum')].map(cell => {
        const copy = cell.cloneNode(true);
        copy.querySelectorAll('sub').forEach(name => name.remove());
        return copy.textContent })"""
    sums = [s.translate(str.maketrans("−·[]", "-*()")) for s in page.browser.execute_script(script)]
    assert sums and list(map(eval, sums)) == pytest.approx(page.numbers(".worth"), abs=0.003)
    *_, terms, result = page.texts("#equation")[0].split(" = ")
    assert eval(terms) == pytest.approx(float(result), abs=0.0011)


@pytest.mark.subprocess
def test_the_numbers_are_the_algorithms(page):
    mdp = tabmdp.load("4x3")
    page.open(views.to_html(mdp, seed=3))
    exact = tabmdp.solve(mdp).utilities
    assert page.numbers() == on_the_board(exact)
    assert "".join(page.texts(".marks")) == "→→→↑↑↑←←←"
    page.click(".cell", 10)
    assert page.numbers(".worth") == [round(pure.calc_eu(mdp, 8, exact, a), 3) for a in range(4)]
    assert page.texts(".chosen th") == ["← left"]

    page.click("#tab-value")
    for sweep, _ in watched(pure.value_iteration, mdp, gamma=1)[:6]:
        page.click("#forward")
        assert page.numbers() == on_the_board(sweep)
        assert page.numbers("#equation b") == [round(sweep[8], 3)]
        check_the_arithmetic(page)

    page.click("#tab-policy")
    for policy, utilities in watched(pure.policy_iteration, mdp, gamma=1, seed=3):
        assert page.numbers() == on_the_board(utilities)
        assert page.texts(".marks") == [
            "↑↓←→"[policy[s]] * bool(mdp.actions(s)) for s in READING_ORDER
        ]
        page.click("#forward")

    page.click("#tab-adp")
    page.click(".cell", 8)
    agent = pure.PassiveADPAgent(mdp, tabmdp.solve(mdp).policy, gamma=1, epsilon=1e-10)
    simulator = pure.Simulator(mdp, agent, 3)
    for _ in range(5):
        simulator.run(1)
        assert page.numbers() == pytest.approx(on_the_board(agent.utilities), abs=0.0011)
        check_the_arithmetic(page)
        page.click("#forward")


@pytest.mark.subprocess
def test_the_keyboard_alone(page):
    page.open(views.to_html(tabmdp.load("4x3")))
    for key in TAB, TAB, ENTER, ".", ".", ".", ",":
        page.press(key)
    assert page.texts("#status")[0].startswith("Sweep 2 of")
    for key in *[TAB] * 7, UP, UP, UP, LEFT, RIGHT:  # past two tabs and four controls
        page.press(key)
    assert page.texts("#backup h2") == ["State 3 at row 0, column 1"]
    page.press("p")
    deadline = time.monotonic() + 20
    while page.texts("#status")[0].startswith("Sweep 2 of"):
        assert time.monotonic() < deadline
    page.press("p")
    assert page.texts("#play") == ["Play"]


@pytest.mark.subprocess
def test_cat_and_mouse_on_a_phone(page, cli):
    mdp = worlds.cat_and_mouse(3).with_adversary(0.5)
    page.open(views.to_html(mdp), width=340)
    page.click("#cat option", 5)
    exact = tabmdp.solve(mdp).utilities
    assert page.numbers() == pytest.approx(exact[5::9], abs=0.00051)
    check_the_arithmetic(page)
    for tab in "value", "policy", "adp", "chase":
        page.click(f"#tab-{tab}")
        page.press("." * 12)
        assert page.browser.execute_script("return document.documentElement.scrollWidth") == 340
    games = [(mouse, cat) for mouse in (0, 0.5, 1) for cat in (0, 0.5, 1)]
    for (mouse, cat), score in zip(games, page.numbers(".score"), strict=True):
        played = cli(*f"play catmouse --side 3 --mouse-rho {mouse} --rho {cat} --steps 12".split())
        assert f"step 12  score {score:.2f} " in played[1]


@pytest.mark.subprocess
def test_names_stay_text(page):
    names = ["</script><img src=x>", "<!--<script>${data}"]
    mdp = model({0: go(1, 2), 1: go(0)}, {0: go(0)}, state_names=names, action_names=names)
    page.open(views.to_html(mdp, 0.5, title="</title><img>"), width=340)
    assert page.texts(".tag") == names and page.browser.title == "</title><img>"
    assert page.texts("img") == []
    check_the_arithmetic(page)


@pytest.mark.subprocess
def test_an_algorithm_that_cannot_run_says_why(page):
    page.open(views.to_html(tabmdp.load("16x4"), 1), width=340)
    assert page.texts(".cell .value")[15] == "-∞"
    assert page.browser.execute_script("return document.documentElement.scrollWidth") == 340
    for tab in "value", "policy":
        page.click(f"#tab-{tab}")
        assert "-inf for state 60" in page.texts("#status")[0]


@pytest.mark.parametrize("seed", range(8))
def test_every_history_ends_at_the_solution(seed):
    runs = data_of(views.to_html(random_model(seed), 0.8))["runs"]
    ends = [
        list(map(float, runs[r]["frames"][-1]["values"])) for r in ("solution", "value", "policy")
    ]
    assert ends[1] == pytest.approx(ends[0], abs=0.0011) == ends[2]
    assert [run["ending"] for run in runs.values()] == [""] * 4


def test_a_slow_history_is_cut_short_and_says_so(monkeypatch):
    monkeypatch.setitem(histories.WORK, "accel", 700_000)
    runs = data_of(views.to_html(tabmdp.load("16x4"), 0.99999))["runs"]
    assert runs["value"]["frames"] and runs["value"]["ending"] == histories.TOO_LONG
    assert runs["policy"]["ending"] == histories.TOO_LONG


def test_a_large_page_is_bounded_and_its_sweeps_are_still_the_textbooks():
    mdp = worlds.grid("S.+" + "." * 247 + "\n" + ("." * 250 + "\n") * 249)
    html = views.to_html(mdp, 0.5)
    data = data_of(html)
    assert len(html) < 4_000_000 and "of 250x250" in data["part"]
    assert "up to 10,000 states" in data["runs"]["policy"]["ending"]
    corner = worlds.grid("S.+" + "." * 7 + "\n" + ("." * 10 + "\n") * 9)  # the same, for 4 sweeps
    fourth, _ = watched(pure.value_iteration, corner, gamma=0.5)[3]
    assert data["runs"]["value"]["frames"][4]["values"][:5] == [
        f"{utility:.3f}" for utility in fourth[:50:10]
    ]


def test_a_dense_model_lists_its_likeliest_successors_and_best_actions():
    spread = {a: [((s + 1) / 465, s, a) for s in range(30)] for a in range(12)}
    first = data_of(views.to_html(model(*[spread] * 30), 0.1))["moves"][0]
    assert [move["action"] for move in first] == list(range(4, 12))
    assert [to for _, to in first[0]["to"]] == list(range(29, 23, -1)) and first[0]["more"] == 24
