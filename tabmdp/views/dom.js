// What the other scripts share. They compute nothing: every number arrives as text, in `data`.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Strings among the children become text nodes, so a name can never become markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const pretty = (number) => number.replace("-", "−").replace("inf", "∞");
const factor = (number) => (number.startsWith("-") ? `(${pretty(number)})` : pretty(number));
const joined = (items, separator) => items.flatMap((item, n) => (n ? [separator, item] : [item]));
const sameCell = (one, other) => String(one) === String(other);
