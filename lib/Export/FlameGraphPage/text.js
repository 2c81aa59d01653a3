// Elements and numbers. Names reach the page only as text nodes, never as HTML.

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function swatch(colour) {
  const made = element("i");
  made.style.background = colour;
  return made;
}

const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const counted = (count, noun) => `${grouped.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(2)}%`;

const secondsText = nanoseconds => `${Number((nanoseconds / 1e9).toFixed(9))}`;

function periodText(period, unit) {
  if (unit !== "nanoseconds") return grouped.format(period);
  const [size, name] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([least]) => period >= least) ?? [1, "ns"];
  return `${Number((period / size).toFixed(2))} ${name}`;
}

function changeText(baseline, candidate) {
  if (baseline === candidate) return "0.00%";
  if (!baseline) return "new";
  if (!candidate) return "gone";
  return (candidate > baseline ? "+" : "") + percent(candidate - baseline, baseline);
}

function hashOf(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x9e3779b1);
  return hash;
}

// Gives a canvas its size in the page's pixels, and clears it.
function resizeCanvas(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = "middle";
  return context;
}

// Calls the action that is named by a key press, if there is one.
function onKeys(target, actions) {
  target.addEventListener("keydown", event => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (actions[event.key](event) === false) return;
    event.preventDefault();
    event.stopPropagation();
  });
}
