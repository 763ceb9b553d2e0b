// What the ADP agent has counted in one state, beside the truth.

const trueUtility = (place) =>
  element("p", "truth", "The true utility is ", element("b", "", pretty(solution.values[place])), ".");

const followedMove = (frame, place) => data.moves[place].find((move) => move.action === frame.arrows[place][0]);

// The policy's move as the agent knows it, if it has made it yet.
function learnedMoves(frame, place) {
  const [paid, total, ...counts] = frame.learned[place];
  if (!total) return [];
  const { action, to } = followedMove(frame, place);
  return [
    { action, paid, to: to.flatMap(([, successor], n) => (counts[n] ? [[`${counts[n]}/${total}`, successor]] : [])) },
  ];
}

function countsTable(frame, place) {
  const [, total, ...counts] = frame.learned[place];
  const { to, more } = followedMove(frame, place);
  const names = to.map(([, successor]) => data.names[successor]);
  if (more) {
    names.push(`${more} others`);
    counts.push(counts.reduce((left, count) => left - count, total));
  }
  const row = (className, heading, texts) =>
    element("tr", className, element("th", "", heading), ...texts.map((text) => element("td", "", text)));
  const rows = [
    row("count", `seen, of ${total}`, counts),
    row(
      "estimate",
      "estimated P",
      counts.map((count) => (count / total).toFixed(3)),
    ),
    row("true", "true P", data.runs.adp.chances[place].slice(0, names.length)),
  ];
  return table("counts", ["next state s′", ...names], rows);
}
