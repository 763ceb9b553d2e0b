// Three mice against three cats: nine recorded games side by side, and who does best.

const REASONS = {
  0: "It never counts on luck, and this cat punishes every risk.",
  0.5: "It takes just the risks that pay when the cat foresees half its moves.",
  1: "The others give up cheese to dodge a cat that is not hunting.",
};

class Chase {
  constructor() {
    const { side, cats, games } = data.chase;
    const grid = byId("games");
    grid.style.setProperty("--side", side);
    const heading = (className, words, { rho }) =>
      element("h2", className, words, element("span", "faint", ` ρ\xa0=\xa0${rho}`));
    const best = cats.map((_, cat) => Math.max(...games.map((row) => +row[cat].mean)));
    grid.append(...cats.map((cat) => heading("against", `${cat.name} cat`, cat)));
    this.games = games.flatMap((row, mouse) => {
      grid.append(heading("planner", `Mouse that plans for a ${cats[mouse].name} cat`, cats[mouse]));
      return row.map((game, cat) => this.add(game, +game.mean === best[cat]));
    });
    byId("verdicts").append(...cats.map((cat, n) => this.verdict(cat, n)));
  }

  add(game, isBest) {
    const cheese = data.board.cheese.map((cell) => this.put(element("div", "piece cheese"), cell));
    const [cat, mouse] = [element("div", "piece cat", "C"), element("div", "piece mouse", "M")];
    const arena = element("div", "arena", ...cheese, cat, mouse);
    const [score, frozen] = [element("span", "score"), element("span", "frozen")];
    arena.setAttribute("role", "img");
    const caption = element(
      "figcaption",
      "",
      element("div", "", element("b", "mean", pretty(game.mean)), isBest ? element("span", "best", "best") : ""),
      element("div", "faint", "this start ", element("span", "expected", pretty(game.expected))),
      element("div", "faint", "this game ", score),
    );
    arena.append(frozen);
    byId("games").append(element("figure", "", arena, caption));
    return { game, cat, mouse, arena, score, frozen };
  }

  // The mouse that plans for a cat has the optimal policy against it, so it can only be matched.
  verdict({ name, rho }, n) {
    const means = data.chase.games.map((row) => row[n].mean);
    const others = means.filter((_, mouse) => mouse !== n);
    const ending = others.includes(means[n]) ? "Here another does as well." : REASONS[rho];
    const scores = `${pretty(means[n])} against ${others.map(pretty).join(" and ")}`;
    return element(
      "p",
      "",
      element("b", "", `Against the ${name} cat,`),
      ` the one that plans for it: ${scores}. ${ending}`,
    );
  }

  put(piece, [row, column]) {
    const percent = (at) => `${(100 * at) / data.chase.side}%`;
    Object.assign(piece.style, { top: percent(row), left: percent(column) });
    return piece;
  }

  show(step) {
    for (const { game, ...parts } of this.games) {
      const [mouse, cat, score] = game.steps[step];
      this.put(parts.mouse, mouse);
      this.put(parts.cat, cat);
      parts.arena.classList.toggle("caught", same(mouse, cat));
      parts.arena.setAttribute("aria-label", `Mouse at ${mouse}, cat at ${cat}`);
      parts.score.textContent = pretty(score);
      parts.frozen.textContent = game.frozen !== null && step > game.frozen ? "frozen" : "";
    }
  }
}
