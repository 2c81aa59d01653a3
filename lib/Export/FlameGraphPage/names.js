// Shortens names as the terminal does (`elide` in Support/Fit.cpp): first by
// their template arguments, the most deeply nested first, then by their middle.

const MOST_TEMPLATE_LEVELS = 3;
// With fewer characters, a bit of each end says nothing.
const SHORTEST_IN_TWO_PARTS = 18;
const INLINED_MARK = " (inlined)";

function keepTemplateLevels(name, levels) {
  let kept = "", depth = 0;
  // The brackets of `operator<` and `->` pair with nothing.
  for (const piece of name.split(/(operator(?:<=>|<<?|>>?)|->|[<>])/)) {
    if (piece === ">" && depth > 0) depth--;
    if (depth <= levels) kept += piece;
    if (piece === "<" && depth++ === levels) kept += "…";
  }
  return depth === 0 && kept.length < name.length ? kept : name;
}

// The end of a qualified name says the most.
function keepCharacters(name, length) {
  const head = Math.floor(length / 3);
  if (length >= SHORTEST_IN_TWO_PARTS) return `${name.slice(0, head)}…${name.slice(head - length)}`;
  const last = name.split("::").findLast(part => !part.includes(")") || part.includes("(")) ?? name;
  return last.length <= length && last !== name ? `…${last}` : `${last.slice(0, length).replace(/<…?$/, "")}…`;
}

// `context` measures the text, and `room` is in pixels.
function shorten(name, room, context) {
  // No character is narrower than two pixels, and names can be enormous.
  const widthOf = text => text.length > room / 2 ? 2 * text.length : context.measureText(text).width;
  if (widthOf(name) <= room) return name;
  if (name.endsWith(INLINED_MARK)) {
    const mark = room < 3 * widthOf(INLINED_MARK) ? "" : INLINED_MARK;
    return shorten(name.slice(0, -INLINED_MARK.length), room - widthOf(mark), context) + mark;
  }
  const [whole] = name.split("@@");
  let short = whole;
  for (let levels = MOST_TEMPLATE_LEVELS; levels >= 0 && whole.includes("<") && widthOf(short) > room; levels--)
    short = keepTemplateLevels(whole, levels);

  for (let length = short.length, text = short; ;) {
    const width = widthOf(text);
    if (width <= room || length <= 0) return text;
    length = Math.min(length - 1, Math.ceil(length * room / width));
    text = keepCharacters(short, length);
  }
}
