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

// Marks the functions that a search finds. Text such as `operator[]` or `f(int)`
// is found as it stands, whatever it would mean as a pattern.
function findFunctions(functions, query) {
  let pattern = null;
  try {
    pattern = new RegExp(query, "i");
  } catch {
    // Half-typed patterns are usual.
  }
  const plain = query.toLowerCase();
  return Uint8Array.from(functions, ({ name }) => name.toLowerCase().includes(plain) || pattern?.test(name));
}
