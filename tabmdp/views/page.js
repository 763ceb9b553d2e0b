// Joins the parts. Each control changes its own state and calls `update`, which draws everything.

const runs = { ...data.runs };
if (data.chase) runs.chase = { frames: data.chase.games[0][0].steps.map((_, number) => ({ number })), ending: "" };
const tracks = Object.fromEntries(Object.entries(runs).map(([tab, run]) => [tab, { ...run, key: TABS[tab].unit }]));

const tabs = new Tabs(() => update(true));
const player = new Player(Object.values(tracks), () => update());
const sliders = new Sliders(() => update());
const board = new Board(() => update());
const listing = new Listing();
const chase = data.chase && new Chase();
const address = new Address([tabs, player, sliders, board], () => update(true));

function update(isNewView = false) {
  const tab = tabs.current;
  const moment = tracks[tab] ? stepOf(TABS[tab], tracks[tab]) : sliders.read();
  const { frame } = moment;
  tabs.show();
  player.show(tracks[tab]);
  byId("sliders").hidden = tab !== "solution" || !sliders.offered;
  byId("status").textContent = moment.status;
  byId("slider").setAttribute("aria-valuetext", moment.status);
  byId("chase").hidden = tab !== "chase";
  byId("states").hidden = !frame?.values;
  if (tab === "chase") chase.show(frame.number);
  if (frame?.values) {
    board.show(frame, moment.before);
    showLegend(frame.legend ?? solution.legend);
    showBackup(
      { ...moment, result: TABS[tab].result, reading: TABS[tab].reading(frame) },
      board.place(),
      board.where(),
    );
    listing.show(tab, frame.stage);
    if (isNewView) board.revealPicked();
  }
  address.save();
}

function stepOf({ unit, stages }, { frames, at, ending }) {
  const [frame, before] = [frames[at], frames[at - 1]];
  if (!frame) return { status: `There is nothing to step through. ${ending}` };
  const stage = stages ? `, ${stages[frame.stage]}` : "";
  const step = `${unit[0].toUpperCase()}${unit.slice(1)} ${frame.number} of ${frames.at(-1).number}${stage}`;
  const sentences = [
    frame.note ? `${step}: ${frame.note}.` : `${step}.`,
    before && skipped(unit, before, frame),
    frame === frames.at(-1) && ending,
  ];
  return {
    frame,
    before,
    gamma: data.gamma,
    improving: stages && frame.stage !== "evaluate",
    status: sentences.filter(Boolean).join(" "),
  };
}

function skipped(unit, before, frame) {
  const [first, last] = [before.number + 1, frame.number - 1];
  if (first > last) return "";
  return first === last ? `Skipped: ${unit} ${first}.` : `Skipped: ${unit}s ${first} to ${last}.`;
}

byId("facts").textContent = `${data.size}, γ = ${data.gamma}${data.rho === null ? "" : `, ρ = ${data.rho}`}`;
address.restore();
update(true);
