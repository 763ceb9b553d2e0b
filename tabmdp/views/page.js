// The tabs and the player.

const FRAME_MILLISECONDS = 350;

const VIEWS = {
  solution: {
    tab: "Solution",
    about: "The optimal utilities and policy. Several arrows mean a tie. Pick a state to see its Bellman backup.",
    unit: "",
    reading: "The best actions are in bold. Small print names each successor s′.",
    result: "U(s) = R(s) + best value",
  },
  value: {
    tab: "Value iteration",
    about: "Each sweep backs every state up from the utilities of the sweep before.",
    unit: "Sweep",
    reading: "U(s′) is from the sweep before. The best actions are in bold.",
    result: "U′(s) = R(s) + best value",
  },
  policy: {
    tab: "Policy iteration",
    about: "Each round evaluates the policy, and then switches any action that another one beats.",
    unit: "Round",
    reading: "This round's action is in bold. If another has a higher value, the next round takes it.",
    result: "R(s) + best value",
  },
  adp: {
    tab: "Passive ADP",
    about: "The agent follows the optimal policy, counts what happens, and evaluates the policy on those counts.",
    unit: "Trial",
    reading: "P(s′) is how often the agent has seen the move end in s′.",
    result: "U(s) = R(s) + value",
  },
  chase: {
    tab: "The chase",
    about: "The mouse (M) earns 1 on cheese (yellow), and loses 3 when it meets the cat (C). “Expected” is the mean discounted score of an endless game.",
    unit: "Step",
  },
};

const slider = byId("slider");
const board = new Board(show);
const chase = data.chase && new Chase();
let current, timer;

const framesOf = (view) => (view === "chase" ? data.chase.games[0].steps : data.runs[view].frames);
const atEnd = () => slider.value === slider.max;

function show() {
  const [view, frames, at] = [VIEWS[current], framesOf(current), slider.valueAsNumber];
  let status = `${view.unit} ${at} of ${slider.max}`;
  if (current === "chase") {
    chase.show(at);
  } else if (frames.length) {
    const frame = frames[at];
    board.show(frame);
    showBackup(view, frame, board.place(), board.where());
    status = `${view.unit ? `${view.unit} ${frame.number} of ${frames.at(-1).number}:` : "These are"} ${frame.note}.`;
    if (atEnd()) status += ` ${data.runs[current].ending}`;
  } else {
    status = `There is nothing to step through. ${data.runs[current].ending}`;
  }
  byId("status").textContent = status;
  slider.setAttribute("aria-valuetext", status);
}

function openView(view) {
  const count = framesOf(view).length;
  current = view;
  pause();
  Object.assign(slider, { max: Math.max(count - 1, 0), value: 0 });
  for (const tab of byId("tabs").children) tab.setAttribute("aria-pressed", tab.id === `tab-${view}`);
  byId("about").textContent = VIEWS[view].about;
  byId("player").hidden = count < 2;
  byId("states").hidden = view === "chase" || !count;
  byId("chase").hidden = view !== "chase";
  if (view !== "chase") showLegend(data.runs[view].legend);
  show();
}

function step(change) {
  slider.valueAsNumber += change;
  show();
}

function pause() {
  timer = clearInterval(timer);
  byId("play").textContent = "Play";
  byId("status").setAttribute("aria-live", "polite");
}

function playOrPause() {
  if (timer) return pause();
  if (atEnd()) step(-slider.max);
  byId("play").textContent = "Pause";
  byId("status").setAttribute("aria-live", "off"); // a screen reader could not keep up
  timer = setInterval(() => (atEnd() ? pause() : step(1)), FRAME_MILLISECONDS);
}

function stepByHand(change) {
  pause();
  step(change);
}

for (const [view, { tab }] of Object.entries(VIEWS)) {
  if (view === "chase" && !chase) continue;
  byId("tabs").append(Object.assign(element("button", "", tab), { id: `tab-${view}`, onclick: () => openView(view) }));
}
byId("facts").textContent = `${data.size}, γ = ${data.gamma}${data.rho === null ? "" : `, ρ = ${data.rho}`}`;
byId("part").textContent = data.part && `Showing ${data.part}.`;
byId("back").onclick = () => stepByHand(-1);
byId("forward").onclick = () => stepByHand(1);
byId("play").onclick = playOrPause;
slider.oninput = () => stepByHand(0);
document.onkeydown = (event) => {
  const button = { ",": "back", ".": "forward", p: "play" }[event.key];
  if (button && !event.ctrlKey && !event.metaKey && !event.altKey) byId(button).click();
};
openView("solution");
board.centre();
