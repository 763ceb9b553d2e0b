// The states, as a grid or a list of buttons. A "place" is a state's position in `data`.

class Board {
  constructor(onChange) {
    const layout = data.board;
    this.columns = layout ? layout.columns.length : 1;
    this.size = layout ? layout.rows.length * this.columns : data.states.length;
    this.page = layout ? layout.first : 0; // cat and mouse has one for each place of the cat
    const states = data.states.slice(this.place(0), this.place(this.size));
    this.picked = Math.max(
      states.findIndex((state) => state.start),
      0,
    );
    this.home = this.place();
    this.onChange = onChange;
    this.buttons = states.map((_, at) => Object.assign(element("button", ""), { onclick: () => this.moveTo(at) }));

    const [board, rows] = [byId("board"), this.size / this.columns];
    board.className = layout ? "grid" : "list";
    board.style.setProperty("--columns", this.columns);
    board.style.setProperty("--rows", rows);
    byId("states").classList.toggle("wide", this.columns > 5 && rows <= 5);
    const headings = ["state", "utility", "action"].map((text) => element("span", "", text));
    if (!layout) board.append(element("div", "heading faint", ...headings));
    board.append(...this.buttons);
    board.onkeydown = (event) => this.steer(event);
    byId("mover").hidden = !(layout?.cats.length > 1);
    byId("part").textContent = [layout?.cheese.length && CHASE_BOARD, data.part && `Showing ${data.part}.`]
      .filter(Boolean)
      .join(" ");
  }

  // A state's number says where the cat is, too.
  saved() {
    return { state: data.states[this.place()].number };
  }

  restore(keys) {
    const named = data.states.findIndex((state) => same(state.number, keys.get("state")));
    const place = named < 0 ? this.home : named;
    [this.page, this.picked] = [Math.floor(place / this.size), place % this.size];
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

  // The field that a click or an arrow key changes.
  get moving() {
    return byId("move-cat").checked ? "page" : "picked";
  }

  moveTo(at) {
    this[this.moving] = at;
    this.buttons[at].focus();
    this.onChange();
  }

  steer(event) {
    const at = this[this.moving];
    const change = {
      ArrowUp: -this.columns,
      ArrowDown: this.columns,
      ArrowLeft: at % this.columns > 0 ? -1 : 0,
      ArrowRight: at % this.columns < this.columns - 1 ? 1 : 0,
    }[event.key];
    if (change === undefined || event.altKey) return;
    event.preventDefault();
    if (this.buttons[at + change]) this.moveTo(at + change);
  }

  revealPicked() {
    reveal(this.buttons[this.picked], byId("scroller"));
  }

  tags(at) {
    if (!data.board) return [element("span", "tag", data.names[at])];
    const cat = data.board.cats[this.page];
    if (!cat)
      return [element("span", "tag", data.states[at].start ? "start" : ""), element("span", "number", data.names[at])];
    const here = (cell) => same(cell, this.cell(at));
    const pieces = { cheese: data.board.cheese.some(here), cat: here(cat), mouse: at === this.picked };
    return Object.keys(pieces)
      .filter((name) => pieces[name])
      .map((name) => element("span", `badge ${name}`, BADGES[name]));
  }

  // Arrows that differ from those of the frame `before` are marked, with the old ones beside them.
  show(frame, before) {
    const named = (actions) => actions.map((action) => data.actions[action]).join(" or ");
    const drawn = (actions) => (data.arrows ? actions.map((action) => data.arrows[action]).join("") : named(actions));
    this.buttons.forEach((button, at) => {
      const place = this.place(at);
      const { kind } = data.states[place];
      const colours = kind === "wall" ? undefined : data.palette[frame.shades[place]];
      const [actions, former] = [frame.arrows[place], formerActions(frame, before, place)];
      const value = kind === "wall" ? "" : pretty(frame.values[place]);
      const spoken = `${named(actions) || (kind === "open" ? "" : kind)}${former.length ? `, was ${named(former)}` : ""}`;
      button.className = `cell ${kind}`;
      button.classList.toggle("unknown", !colours && kind !== "wall");
      button.classList.toggle("changed", former.length > 0);
      [button.style.background, button.style.color] = colours ?? ["", ""];
      button.style.setProperty("--letters", value.length);
      button.style.setProperty("--arrows", actions.length + 0.7 * former.length);
      button.tabIndex = at === this.picked ? 0 : -1;
      button.setAttribute("aria-pressed", at === this.picked);
      button.setAttribute("aria-label", `State ${data.names[place]}${this.where(at)}: ${value} ${spoken}`);
      const marks = element("span", "marks", drawn(actions) || (data.board ? "" : spoken));
      const moves = element("span", "moves", element("span", "was", drawn(former)), marks);
      button.replaceChildren(...this.tags(at), moves, element("span", "value", value));
    });
  }
}

const BADGES = { cheese: "cheese", cat: "C", mouse: "M" };
const CHASE_BOARD =
  "Each cell has the mouse's utility and move if it stood there, with the cat at C. A dot means stay, and a yellow strip cheese.";

function showLegend(ends) {
  const [legend, { palette }] = [byId("legend"), data];
  legend.replaceChildren();
  legend.style.background = `linear-gradient(to right, ${palette.map(([paper]) => paper)})`;
  for (const [shade, text] of ends) {
    legend.appendChild(element("span", "", pretty(text))).style.left = `${(100 * shade) / (palette.length - 1)}%`;
  }
}
