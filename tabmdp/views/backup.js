// One state's Bellman backup, with the numbers filled in.

function showBackup(run, frame, place, where) {
  const heading = element("h2", "", `State ${data.names[place]}`, element("span", "faint", where));
  byId("backup").replaceChildren(heading, ...explain(run, frame, place));
}

function explain(run, frame, place) {
  const state = data.states[place];
  const say = (text, className = "") => element("p", className, text);
  if (state.kind === "wall") return [say("A wall: nothing leads here.")];
  if (frame.shades[place] === null) return [say("Not visited yet, so the agent has no estimate.")];
  if (!frame.backups) return [say("Nothing has been backed up yet. Step forward.")];

  const moves = (frame.moves ?? data.moves)[place];
  const [utility, best, ...worths] = frame.backups[place];
  const equation = (...parts) => Object.assign(element("p", "", ...parts), { id: "equation" });
  const result = element("b", "", pretty(utility));
  if (!moves.length) {
    const reason = state.kind === "terminal" ? "A terminal state" : "A state not yet left";
    return [say(`${reason} is worth its reward.`), equation("U(s) = R(s) = ", result)];
  }
  const rows = moves.map((move, n) => {
    const name = `${data.arrows?.[move.action] ?? ""} ${data.actions[move.action]}`;
    const cells = [element("td", "sum", ...lookahead(move, frame)), element("td", "worth", pretty(worths[n]))];
    const chosen = frame.arrows[place].includes(move.action);
    return element("tr", chosen ? "chosen" : "", element("th", "", name), ...cells);
  });
  const headings = ["action", formula(moves, frame), "value"].map((text) => element("th", "", text));
  const unlisted = frame.moves ? 0 : state.actions - moves.length;
  return [
    say(run.reading, "faint"),
    element("table", "", element("thead", "", element("tr", "", ...headings)), element("tbody", "", ...rows)),
    ...(unlisted ? [say(`${unlisted} more actions are not listed.`, "faint")] : []),
    equation(`${run.result} = ${pretty(state.reward)} + ${factor(best)} = `, result),
  ];
}

// A learned model has no adversary: its choices are already in the counts.
const hasAdversary = (frame) => data.rho !== null && !frame.moves;

function formula(moves, frame) {
  const sum = "Σ P(s′)·U(s′)";
  const expected = hasAdversary(frame) ? `[(1−ρ)·min U(s′) + ρ·${sum}]` : sum;
  return `${moves.some((move) => move.paid) ? "r + " : ""}γ·${expected}`;
}

function lookahead(move, frame) {
  const term = (text, to) => element("span", "", text, element("sub", "", `\xa0in\xa0${data.names[to]}`));
  const rest = move.more ? [`${move.more} more`] : [];
  const products = move.to.map(([chance, to]) => term(`${chance}·${factor(frame.inputs[to])}`, to));
  let expected = joined([...products, ...rest], " + ");
  if (hasAdversary(frame)) {
    const options = [...move.to.map(([, to]) => pretty(frame.inputs[to])), ...rest].join(", ");
    expected = [`(1−${data.rho})·min(${options}) + ${data.rho}·(`, ...expected, ")"];
  }
  return [`${move.paid && `${pretty(move.paid)} + `}${data.gamma}·[`, ...expected, "]"];
}
