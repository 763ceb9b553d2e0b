// The states, as a grid or a list of buttons. A "place" is a state's position in `data`.

class Board {
  constructor(onPick) {
    const layout = data.board;
    this.columns = layout ? layout.columns.length : 1;
    this.size = layout ? layout.rows.length * this.columns : data.states.length;
    this.page = layout ? layout.first : 0; // cat and mouse has one for each place of the cat
    const states = data.states.slice(this.place(0), this.place(this.size));
    this.picked = Math.max(states.findIndex((state) => state.start), 0);
    this.onPick = onPick;
    this.buttons = states.map((_, at) => Object.assign(element("button", ""), { onclick: () => this.pick(at) }));

    const board = byId("board");
    board.className = layout ? "grid" : "list";
    board.style.setProperty("--columns", this.columns);
    const headings = ["state", "utility", "action"].map((text) => element("span", "", text));
    if (!layout) board.append(element("div", "heading faint", ...headings));
    board.append(...this.buttons);
    board.onkeydown = (event) => this.move(event);
    if (layout?.cats.length > 1) this.offerCats(layout.cats);
  }

  place(at = this.picked) {
    return this.page * this.size + at;
  }

  cell(at) {
    return [data.board.rows[Math.floor(at / this.columns)], data.board.columns[at % this.columns]];
  }

  where(at = this.picked) {
    return data.board ? ` at row ${this.cell(at).join(", column ")}` : "";
  }

  pick(at) {
    this.picked = at;
    this.buttons[at].focus();
    this.onPick();
  }

  move(event) {
    const column = this.picked % this.columns;
    const change = {
      ArrowUp: -this.columns,
      ArrowDown: this.columns,
      ArrowLeft: column > 0 ? -1 : 0,
      ArrowRight: column < this.columns - 1 ? 1 : 0,
    }[event.key];
    if (change === undefined || event.altKey) return;
    event.preventDefault();
    if (this.buttons[this.picked + change]) this.pick(this.picked + change);
  }

  // Only the board scrolls, not the page.
  centre() {
    const scroller = byId("board").parentElement;
    const [cell, view] = [this.buttons[this.picked], scroller].map((box) => box.getBoundingClientRect());
    scroller.scrollBy(cell.x - view.x - view.width / 2, cell.y - view.y - view.height / 2);
  }

  offerCats(cats) {
    const menu = byId("cat");
    menu.append(...cats.map((cat) => new Option(`row ${cat.join(", column ")}`)));
    menu.selectedIndex = this.page;
    menu.onchange = () => {
      this.page = menu.selectedIndex;
      this.onPick();
    };
    byId("cat-choice").hidden = false;
  }

  tag(at) {
    if (!data.board) return data.names[at];
    const cat = data.board.cats[this.page];
    if (!cat) return data.states[at].start ? "start" : "";
    const hasCheese = data.board.cheese.some((cheese) => sameCell(cheese, this.cell(at)));
    return [sameCell(cat, this.cell(at)) && "CAT", hasCheese && "cheese"].filter(Boolean).join(", ");
  }

  show(frame) {
    this.buttons.forEach((button, at) => {
      const place = this.place(at);
      const { kind } = data.states[place];
      const isWall = kind === "wall";
      const colours = isWall ? undefined : data.palette[frame.shades[place]];
      const actions = frame.arrows[place];
      const names = actions.map((action) => data.actions[action]).join(" or ") || (kind === "open" ? "" : kind);
      const marks = data.arrows ? actions.map((action) => data.arrows[action]).join("") : names;
      const value = isWall ? "" : pretty(frame.values[place]);
      button.className = `cell ${kind} ${colours || isWall ? "" : "unknown"}`;
      [button.style.background, button.style.color] = colours ?? ["", ""];
      button.tabIndex = at === this.picked ? 0 : -1;
      button.setAttribute("aria-pressed", at === this.picked);
      button.setAttribute("aria-label", `State ${data.names[place]}${this.where(at)}: ${value} ${names}`);
      button.replaceChildren(
        element("span", "tag", this.tag(at)),
        ...(data.board?.cheese.length === 0 ? [element("span", "number", data.names[place])] : []),
        element("span", actions.length > 2 ? "marks many" : "marks", marks),
        element("span", "value", value),
      );
    });
  }
}

function showLegend(ends) {
  const legend = byId("legend");
  legend.replaceChildren();
  legend.style.background = `linear-gradient(to right, ${data.palette.map(([paper]) => paper)})`;
  for (const [shade, text] of ends) {
    const label = legend.appendChild(element("span", "", pretty(text)));
    const share = (100 * shade) / (data.palette.length - 1);
    Object.assign(label.style, { left: `${share}%`, translate: `${-share}%` });
  }
}
