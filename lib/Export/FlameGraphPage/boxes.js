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
    this.start = this.weight = this.inlinedWeight = 0;
    // Its cost in each of the view's other measures.
    this.others = view.others.map(() => 0);
    this.madeChildren = null;
  }

  add(node, source) {
    const { profile, weights, others } = this.view;
    this.parts.push(node, source);
    this.weight += weights[source];
    for (let i = 0; i < others.length; i++) this.others[i] += others[i][source];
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
      if (!weights[source] && !others.some(costs => costs[source])) return;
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

  // Names it in the address, by the functions that lead to it.
  get path() {
    const steps = [];
    for (let box = this; box.parent; box = box.parent) steps.push(box.func.key);
    return steps.reverse().join(".");
  }
}

const standIn = (name, key) => ({ index: -1, key, name, label: name, object: "", kind: "thread" });

// Stands for neighbours that are each too narrow to draw. Without it, their
// room would pass for their parent's own cost.
class Remainder extends Box {
  constructor(members) {
    const [{ view, parent, start }] = members;
    super(view, parent, standIn(counted(members.length, "small function"), `${members[0].func.key}-${members.length}`));
    this.members = members;
    this.start = start;
    this.madeChildren = [];
    for (const { weight, others } of members) {
      this.weight += weight;
      others.forEach((cost, i) => this.others[i] += cost);
    }
  }

  get self() { return this.members.reduce((sum, member) => sum + member.self, 0); }
}

// `width` is the measure that sizes boxes, and `others` are carried along.
class View {
  constructor(width, others, column) {
    this.profile = width.profile;
    this.width = width;
    this.weights = width[column];
    this.others = others.map(other => other[column]);
    this.root = new Box(this, null, standIn("all", ""));
    this.root.parts = [0, 0];
    this.root.weight = width.whole;
    this.root.others = others.map(other => other.whole);
  }

  // The box with that path, or else the nearest to it.
  find(path) {
    let found = this.root;
    for (const step of path.split(".")) {
      const [key, count] = step.split("-");
      const boxes = found.children.filter(child => child.weight);
      const at = boxes.findIndex(child => child.func.key === key);
      if (at < 0) break;
      found = count >= 1 ? new Remainder(boxes.slice(at, at + Number(count))) : boxes[at];
    }
    return found;
  }
}

class TopDownView extends View {
  constructor(width, others) { super(width, others, "total"); }

  // Marks the nodes whose boxes are marked functions, or lead to one.
  leadingTo(marks) {
    const { profile, weights } = this;
    return profile.sumUp(profile.func.map((func, node) => node && weights[node] && marks[func]));
  }

  forEachNext({ parts }, visit) {
    const { span } = this.profile;
    for (let i = 0; i < parts.length; i += 2) {
      const end = parts[i] + span[parts[i]];
      for (let callee = parts[i] + 1; callee < end; callee += span[callee]) visit(callee, callee);
    }
  }
}

class BottomUpView extends View {
  constructor(width, others) { super(width, others, "self"); }

  leadingTo(marks) { return this.profile.nodesUnder(marks); }

  forEachNext({ parent, parts }, visit) {
    const { size, caller } = this.profile;
    if (!parent)
      for (let node = 1; node < size; node++) visit(node, node);
    for (let i = 0; i < parts.length; i += 2)
      if (caller[parts[i]]) visit(caller[parts[i]], parts[i + 1]);
  }
}
