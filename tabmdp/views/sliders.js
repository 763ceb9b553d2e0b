// The step reward and γ. Each pair of stops has a frame that was solved beforehand.

const ENDLESS = " Staying for ever is worth ∞.";

class Sliders {
  constructor(onChange) {
    const { rewards, gammas, own } = data.sliders;
    this.sliders = Object.entries({ reward: rewards, gamma: gammas }).map(([name, stops], n) => {
      const input = Object.assign(byId(name), { max: Math.max(stops.length - 1, 0), oninput: onChange });
      byId(`${name}-slider`).hidden = stops.length < 2;
      return { name, stops, input, own: own[n] };
    });
    this.offered = this.sliders.some(({ stops }) => stops.length > 1);
    byId("reset").onclick = () => {
      this.restore(new URLSearchParams());
      onChange();
    };
  }

  get moved() {
    return this.sliders.filter(({ input, own }) => input.valueAsNumber !== own);
  }

  saved() {
    return Object.fromEntries(
      this.moved.map(({ name, stops, input }) => [name, encodeURIComponent(stops[input.value])]),
    );
  }

  restore(keys) {
    for (const { name, stops, input, own } of this.sliders) {
      const named = stops.findIndex((stop) => +stop === parseFloat(keys.get(name)));
      input.value = named < 0 ? own : named;
    }
  }

  // Labels the sliders, and returns what they point at.
  read() {
    const [reward, gamma] = this.sliders.map(({ name, stops, input }) => {
      input.setAttribute("aria-valuetext", (byId(`${name}-shown`).textContent = pretty(stops[input.value] ?? "")));
      return stops[input.value];
    });
    const frame = data.sliders.frames[byId("reward").value][byId("gamma").value];
    return { frame, before: solution, reward, gamma, status: this.status(frame) };
  }

  status(frame) {
    if (!this.offered) return `${frame.note} The model is too large to solve at other settings beforehand.`;
    if (!this.moved.length || !frame.arrows) return frame.note;
    const changed = data.states.filter((_, place) => formerActions(frame, solution, place).length).length;
    const home = this.moved.map(
      ({ name, stops, own }) => `${name === "gamma" ? "γ =" : "step reward"} ${pretty(stops[own])}`,
    );
    const verdict = changed
      ? `${changed} ${changed > 1 ? "moves differ" : "move differs"} from those at`
      : "The same policy as at";
    return `${verdict} ${home.join(", ")}, which the other tabs keep.${frame.values.includes("inf") ? ENDLESS : ""}`;
  }
}
