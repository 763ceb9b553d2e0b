// What the other scripts share. They run no algorithm: every utility arrives as text, in `data`.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Strings among the children become text nodes, so a name can never become markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function table(className, headings, rows) {
  const head = element("tr", "", ...headings.map((text) => element("th", "", text)));
  return element("table", className, element("thead", "", head), element("tbody", "", ...rows));
}

// Scrolls the pane alone, never the page, and only if the child is out of sight.
function reveal(child, pane) {
  const [inner, outer] = [child, pane].map((box) => box.getBoundingClientRect());
  const away = (from, to) =>
    inner[from] < outer[from] || inner[to] > outer[to] ? (inner[from] + inner[to] - outer[from] - outer[to]) / 2 : 0;
  pane.scrollBy(away("left", "right"), away("top", "bottom"));
}

const pretty = (number) => number.replace("-", "−").replace("inf", "∞");
const factor = (number) => (number.startsWith("-") ? `(${pretty(number)})` : pretty(number));
const joined = (items, separator) => items.flatMap((item, n) => (n ? [separator, item] : [item]));
const same = (one, other) => String(one) === String(other);
const actionName = (action) => `${data.arrows?.[action] ?? ""} ${data.actions[action]}`.trim();

// The solution at the page's own step reward and γ, which the other tabs work towards.
const solution = data.sliders.frames[data.sliders.own[0]][data.sliders.own[1]];

// The actions that a state had in the frame `before`, if it had any and they have changed since.
function formerActions(frame, before, place) {
  const former = before?.arrows[place] ?? [];
  return same(former, frame.arrows[place]) ? [] : former;
}
