// Finds functions by what was typed, and then their boxes.

const MOST_MATCHES = 500;

// `[truncated]`, `[k] name`, `operator()` and `operator[]`.
const looksLikeName = query => /^\[[^\]]*\]$|^\[k\] |\(\)|\[\]/.test(query) && !/\\|\||\.\*|^\^|\$$/.test(query);

// Its label, and the shorter ones that a box may show or a reader may think of.
function spellingsOf(func) {
  const { name, label } = func;
  const shorter = name.includes("<") ? [0, 1, 2].map(levels => keepTemplateLevels(name, levels)) : [];
  return func.spellings ??= [...new Set([label, name, ...shorter, (shorter[0] ?? name).replaceAll("<…>", "")])];
}

// Returns `marks` by function, or else a `problem`. Text that is part of a name
// as it is shown means only that. Anything else is tried as a pattern.
function findFunctions(functions, query) {
  const mark = test => Uint8Array.from(functions, func => func.kind !== "thread" && spellingsOf(func).some(test));
  const plain = query.toLowerCase().replace(/^\[\.\] | \(inlined\)$/g, "");
  const marks = mark(text => text.toLowerCase().includes(plain));
  if (marks.includes(1) || looksLikeName(query)) return { marks };
  try {
    const pattern = new Pattern(query);
    return { marks: mark(text => pattern.test(text)) };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return { problem: `No such name, and a bad pattern: ${error.message.replace(/^.*\/i?: /, "").toLowerCase()}` };
  }
}

// The heaviest boxes of marked functions, heaviest first. Of a function that
// calls itself, only the first box counts.
function findBoxes(view, marks) {
  const leads = view.leadingTo(marks);
  const found = [];
  // Lightest first. No box is heavier than its parent.
  const waiting = [view.root];
  while (waiting.length && found.length < MOST_MATCHES) {
    const box = waiting.pop();
    if (marks[box.func.index] && box.func !== box.parent.func) found.push(box);
    for (const child of box.children.toReversed())
      if (child.weight && child.parts.some((node, i) => i % 2 === 0 && leads[node]))
        waiting.splice(waiting.findLastIndex(other => other.weight <= child.weight) + 1, 0, child);
  }
  return found;
}
