// One state's Bellman backup, with the numbers filled in. It ends on the number in the state's cell.

const say = (text, className = "") => element("p", className, text);
const equation = (...parts) => Object.assign(element("p", "", ...parts), { id: "equation" });

// `moment` has the frame, the one before it, γ, the step reward if a slider set it, and the wording.
function showBackup(moment, place, where) {
  const heading = element("h2", "", `State ${data.names[place]}`, element("span", "faint", where));
  byId("backup").replaceChildren(heading, ...explain(moment, place));
}

function explain(moment, place) {
  const { frame } = moment;
  const state = data.states[place];
  if (state.kind === "wall") return [say("A wall: nothing leads here.")];
  const truth = frame.learned ? [trueUtility(place)] : [];
  if (frame.shades[place] === null) return [say("Not visited yet, so the agent has no estimate."), ...truth];
  if (!frame.worths) return [say("Nothing has been backed up yet. Step forward.")];

  const result = element("b", "", pretty(frame.values[place]));
  const moves = frame.learned ? learnedMoves(frame, place) : [...data.moves[place], ...(frame.extras[place] ?? [])];
  if (!moves.length) {
    const reason = state.kind === "terminal" ? "A terminal state" : "A state not yet left";
    return [equation("U(s) = R(s) = ", result), ...truth, say(`${reason} is worth its reward.`, "faint")];
  }
  const worth = (action) => frame.worths[place][moves.findIndex((move) => move.action === action)];
  const [chosen] = frame.arrows[place];
  const reward = pretty(moment.reward ?? state.reward);
  const unlisted = frame.learned ? 0 : state.actions - moves.length;
  return [
    moment.improving
      ? improvement(formerActions(frame, moment.before, place)[0], chosen, worth, result)
      : equation(`${moment.result} = ${reward} + ${factor(worth(chosen))} = `, result),
    ...truth,
    ...(frame.learned ? [countsTable(frame, place)] : []),
    actionsTable(moment, place, moves),
    say(moment.reading + (unlisted ? ` ${unlisted} more actions are not listed.` : ""), "faint"),
  ];
}

function improvement(former, chosen, worth, result) {
  const valued = (action) => `${data.arrows ? "" : "action "}${actionName(action)} (${pretty(worth(action))})`;
  let verdict = `Nothing beats ${valued(chosen)}`;
  if (former !== undefined) {
    const margin = worth(chosen) === worth(former) ? ", by less than the digits show" : "";
    verdict = `Now ${valued(chosen)} replaces ${valued(former)}${margin}`;
  }
  return equation(`${verdict}. U(s) is still `, result);
}

function actionsTable(moment, place, moves) {
  const { frame } = moment;
  const former = moment.improving ? formerActions(frame, moment.before, place) : [];
  const rows = moves.map((move, n) => {
    const role = frame.arrows[place].includes(move.action) ? "chosen" : former.includes(move.action) ? "former" : "";
    const sum = element("td", "sum", ...lookahead(move, frame.rests[place]?.[n] ?? [], moment));
    const worth = element("td", "worth", pretty(frame.worths[place][n]));
    return element("tr", role, element("th", "", actionName(move.action)), sum, worth);
  });
  return table("actions", ["action", formula(moves, frame), "value"], rows);
}

// A learned model has no adversary: its choices are already in the counts.
const hasAdversary = (frame) => data.rho !== null && !frame.learned;

function formula(moves, frame) {
  const sum = "Σ P(s′)·U(s′)";
  const expected = hasAdversary(frame) ? `[(1−ρ)·min U(s′) + ρ·${sum}]` : sum;
  return `${moves.some((move) => move.paid) ? "r + " : ""}γ·${expected}`;
}

// The successors that are not spelled out come as two numbers: their part of the sum, and their worst.
function lookahead(move, [rest, worst], { frame, gamma }) {
  const term = (text, note) => element("span", "term", text, element("sub", "", `\xa0${note}`));
  const terms = move.to.map(([chance, to]) => term(`${chance}·${factor(frame.inputs[to])}`, `in ${data.names[to]}`));
  if (rest) terms.push(term(factor(rest), "from the others"));
  let expected = joined(terms, " + ");
  if (hasAdversary(frame)) {
    const options = [...move.to.map(([, to]) => frame.inputs[to]), ...(worst ? [worst] : [])];
    expected = [`(1−${data.rho})·min(${options.map(pretty).join(", ")}) + ${data.rho}·(`, ...expected, ")"];
  }
  return [`${move.paid && `${pretty(move.paid)} + `}${gamma}·[`, ...expected, "]"];
}
