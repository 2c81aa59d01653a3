// The data that FlameStacks.cpp writes, and the costs of a choice of series.
//
//   strings    every name and path
//   functions  name, object, kind, ...: indices of strings
//   positions  function, file, line, inlined, ...
//   tree       the stacks in preorder: a position makes the next node, and -N
//              returns N levels. Node 0 is the root.
//   series     each with costs: step from the previous node, samples, period, ...

class Profile {
  constructor(data) {
    const { strings, functions, positions, tree } = data;
    this.functions = [];
    for (let i = 0; i < functions.length; i += 3) {
      const [name, object, kind] = functions.slice(i, i + 3).map(s => strings[s]);
      this.functions.push({ index: i / 3, name, object, kind, alwaysInlined: true });
    }
    this.positions = [];
    for (let i = 0; i < positions.length; i += 4) {
      const func = this.functions[positions[i]];
      const inlined = positions[i + 3] === 1;
      func.alwaysInlined &&= inlined;
      this.positions.push({ func, file: strings[positions[i + 1]], line: positions[i + 2], inlined });
    }

    this.size = tree.reduce((count, step) => count + (step >= 0), 1);
    this.caller = new Int32Array(this.size);
    this.position = new Int32Array(this.size);
    this.func = new Int32Array(this.size);
    let open = 0, node = 0;
    for (let step of tree) {
      if (step < 0) {
        while (step++ < 0) open = this.caller[open];
        continue;
      }
      this.caller[++node] = open;
      this.position[node] = step;
      this.func[node] = positions[4 * step];
      open = node;
    }
    // How many nodes each subtree has, so that node + span[node] is the next
    // node outside it.
    this.span = this.sumUp(new Int32Array(this.size).fill(1));
    this.outermost = this.outermostOf(this.func, this.functions.length);
  }

  // Adds each node's value to all its callers', in place.
  sumUp(values) {
    for (let node = this.size - 1; node > 0; node--) values[this.caller[node]] += values[node];
    return values;
  }

  // Marks the nodes with no caller of the same group, so that recursion can be
  // counted once.
  outermostOf(groupOfNode, groups) {
    const marks = new Uint8Array(this.size);
    const coveredUntil = new Int32Array(groups);
    for (let node = 1; node < this.size; node++) {
      if (node < coveredUntil[groupOfNode[node]]) continue;
      marks[node] = 1;
      coveredUntil[groupOfNode[node]] = node + this.span[node];
    }
    return marks;
  }
}

// One number for each node: its own, and with its callees'.
class Measure {
  static SAMPLES = 1;
  static PERIOD = 2;

  constructor(profile, series, field) {
    this.profile = profile;
    this.self = new Float64Array(profile.size);
    for (const { costs } of series)
      for (let i = 0, node = 0; i < costs.length; i += 3)
        this.self[node += costs[i]] += costs[i + field];
    this.total = profile.sumUp(this.self.slice());
    this.whole = this.total[0];
  }

  byFunction() {
    const { size, func, outermost, functions } = this.profile;
    const self = new Float64Array(functions.length);
    const total = new Float64Array(functions.length);
    for (let node = 1; node < size; node++) {
      self[func[node]] += this.self[node];
      if (outermost[node]) total[func[node]] += this.total[node];
    }
    return { self, total };
  }

  // The cost of the stacks that hold a marked function.
  under(marks) {
    const { size, func, span } = this.profile;
    let sum = 0;
    for (let node = 1; node < size;) {
      const marked = marks[func[node]];
      if (marked) sum += this.total[node];
      node += marked ? span[node] : 1;
    }
    return sum;
  }
}
