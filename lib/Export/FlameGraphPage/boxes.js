// The boxes of a graph. The profile's tree tells lines apart, and a box merges
// its nodes by function. Children are made when first asked for, so the work
// follows what is wide enough to see, not the size of the profile.

class Box {
  constructor(view, parent, func) {
    this.view = view;
    this.parent = parent;
    this.func = func;
    this.depth = parent ? parent.depth + 1 : 0;
    // Pairs of a node that the box stands for, and the node that has its cost.
    this.parts = [];
    this.start = this.weight = this.other = this.inlinedWeight = 0;
    this.madeChildren = null;
  }

  add(node, source) {
    const { profile, weights, others } = this.view;
    this.parts.push(node, source);
    this.weight += weights[source];
    this.other += others[source];
    if (node && profile.positions[profile.position[node]].inlined)
      this.inlinedWeight += weights[source];
  }

  get inlined() { return this.inlinedWeight > this.weight / 2; }

  // Heaviest first.
  get children() {
    if (this.madeChildren) return this.madeChildren;
    const { profile, weights, others } = this.view;
    const byFunction = new Map();
    this.view.forEachNext(this, (node, source) => {
      if (!weights[source] && !others[source]) return;
      let child = byFunction.get(profile.func[node]);
      if (!child) {
        child = new Box(this.view, this, profile.functions[profile.func[node]]);
        byFunction.set(profile.func[node], child);
      }
      child.add(node, source);
    });
    this.madeChildren = [...byFunction.values()]
      .sort((a, b) => b.weight - a.weight || a.func.index - b.func.index);
    let start = this.start;
    for (const child of this.madeChildren) {
      child.start = start;
      start += child.weight;
    }
    return this.madeChildren;
  }

  // The part of the weight that was sampled in this very function.
  get self() {
    let sum = 0;
    for (let i = 0; i < this.parts.length; i += 2)
      if (this.parts[i] === this.parts[i + 1]) sum += this.view.width.self[this.parts[i]];
    return sum;
  }

  // Pairs of a source line and its weight, heaviest first.
  get lines() {
    const { profile, weights } = this.view;
    const byPosition = new Map();
    for (let i = 0; this.parent && i < this.parts.length; i += 2) {
      const position = profile.positions[profile.position[this.parts[i]]];
      const weight = weights[this.parts[i + 1]];
      if (position.file && weight)
        byPosition.set(position, (byPosition.get(position) ?? 0) + weight);
    }
    return [...byPosition].sort((a, b) => b[1] - a[1]);
  }

  // The box of another view that is reached through the same functions, or the
  // nearest to it.
  counterpartIn(view) {
    const path = [];
    for (let box = this; box.parent; box = box.parent) path.push(box.func);
    let found = view.root;
    for (const func of path.reverse()) {
      const next = found.children.find(child => child.func === func && child.weight);
      if (!next) break;
      found = next;
    }
    return found;
  }
}

// Stands for neighbours that are each too narrow to draw. Without it, their
// room would pass for their parent's own cost.
class Remainder extends Box {
  constructor(members) {
    const [{ view, parent, start }] = members;
    const name = counted(members.length, "small function");
    super(view, parent, { index: -1, name, object: "", kind: "thread" });
    this.members = members;
    this.start = start;
    this.madeChildren = [];
    for (const { weight, other } of members) {
      this.weight += weight;
      this.other += other;
    }
  }

  get self() { return this.members.reduce((sum, member) => sum + member.self, 0); }
}

// `width` is the measure that sizes boxes; `other` is carried along.
class View {
  constructor(width, other, column) {
    this.profile = width.profile;
    this.width = width;
    this.weights = width[column];
    this.others = other[column];
    this.root = new Box(this, null, { index: -1, name: "all", object: "", kind: "thread" });
    this.root.parts = [0, 0];
    this.root.weight = width.whole;
    this.root.other = other.whole;
  }
}

class TopDownView extends View {
  constructor(width, other) { super(width, other, "total"); }

  forEachNext({ parts }, visit) {
    const { span } = this.profile;
    for (let i = 0; i < parts.length; i += 2) {
      const end = parts[i] + span[parts[i]];
      for (let callee = parts[i] + 1; callee < end; callee += span[callee]) visit(callee, callee);
    }
  }
}

class BottomUpView extends View {
  constructor(width, other) { super(width, other, "self"); }

  forEachNext({ parent, parts }, visit) {
    const { size, caller } = this.profile;
    if (!parent)
      for (let node = 1; node < size; node++) visit(node, node);
    for (let i = 0; i < parts.length; i += 2)
      if (caller[parts[i]]) visit(caller[parts[i]], parts[i + 1]);
  }
}
