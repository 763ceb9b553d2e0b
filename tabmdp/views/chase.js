// Three mice against three cats: nine recorded games, side by side.

class Chase {
  constructor() {
    const { side, cats, games } = data.chase;
    byId("chase").style.setProperty("--side", side);
    this.games = games.map((game, n) => {
      if (n % cats.length === 0) {
        byId("chase").append(element("h2", "", `The mouse that plans for a ${cats[n / cats.length]}`));
      }
      const cheese = data.board.cheese.map((cell) => this.put(element("div", "piece cheese"), cell));
      const [cat, mouse] = [element("div", "piece cat", "C"), element("div", "piece mouse", "M")];
      const arena = element("div", "arena", ...cheese, cat, mouse);
      const [score, detail] = [element("b", "score"), element("div", "faint detail")];
      arena.setAttribute("role", "img");
      const caption = element("figcaption", "", cats[n % cats.length].replace(" (", "\n("));
      byId("chase").append(element("figure", "", caption, arena, "score ", score, detail));
      return { ...game, cat, mouse, arena, score, detail };
    });
  }

  put(piece, [row, column]) {
    const percent = (at) => `${(100 * at) / data.chase.side}%`;
    Object.assign(piece.style, { top: percent(row), left: percent(column) });
    return piece;
  }

  show(step) {
    for (const game of this.games) {
      const [mouse, cat, score, discounted] = game.steps[step];
      this.put(game.mouse, mouse);
      this.put(game.cat, cat);
      game.arena.classList.toggle("caught", sameCell(mouse, cat));
      game.arena.setAttribute("aria-label", `Mouse at ${mouse}, cat at ${cat}`);
      game.score.textContent = pretty(score);
      game.detail.textContent = `discounted ${pretty(discounted)}\nexpected ${pretty(game.expected)}`;
    }
  }
}
