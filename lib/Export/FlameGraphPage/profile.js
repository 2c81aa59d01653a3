// The data that FlamePage.cpp writes, and the costs of a choice of series.
//
//   strings    every name and path
//   functions  name, object, kind, ...: indices of strings
//   positions  function, file, line, inlined, ...
//   tree       the stacks in preorder: a position makes the next node, and -N
//              returns N levels. Node 0 is the root.
//   series     each with costs: step from the previous node, samples, period, ...
//              and times: for each of its costs a count, and that many slots. A slot
//              has twice the step from the previous one, plus one if it has one
//              sample; else its samples; and its period, unless the series has an
//              evenPeriod, which is that of each sample. These numbers are packed.
//   slots      start, end and width in nanoseconds, and count; if there are times
//   notes      what the reader must know, each of one event or of all

class Profile {
  constructor(data) {
    const { strings, functions, positions, tree } = data;
    this.functions = [];
    for (let i = 0; i < functions.length; i += 3) {
      const [name, object, kind] = functions.slice(i, i + 3).map(s => strings[s]);
      // The key names it in the address, also in a page that is made again.
      const key = (hashOf(`${name} ${object} ${kind}`) >>> 0).toString(36);
      const label = kind === "kernel" ? `[k] ${name}` : name;
      this.functions.push({ index: i / 3, key, name, label, object, kind, alwaysInlined: true });
    }
    this.positions = [];
    for (let i = 0; i < positions.length; i += 4) {
      const func = this.functions[positions[i]];
      const inlined = positions[i + 3] === 1;
      func.alwaysInlined &&= inlined;
      this.positions.push({ func, file: strings[positions[i + 1]], line: positions[i + 2], inlined });
    }
    this.hasInlined = this.positions.some(position => position.inlined);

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

  // Moves the values of inlined frames to the real functions that hold them.
  giveToRealFunctions(values) {
    for (let node = this.size - 1; node > 0; node--)
      if (this.positions[this.position[node]].inlined) {
        values[this.caller[node]] += values[node];
        values[node] = 0;
      }
  }

  // Marks the nodes that have a marked function in their stack.
  nodesUnder(marks) {
    const under = new Uint8Array(this.size);
    for (let node = 1; node < this.size; node++) under[node] = marks[this.func[node]] || under[this.caller[node]];
    return under;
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

// Calls `visit` with a node, its samples and its period.
function forEachCost({ costs }, visit) {
  for (let i = 0, node = 0; i < costs.length; i += 3) visit(node += costs[i], costs[i + 1], costs[i + 2]);
}

// Likewise in each slot of time, which it gets too.
function forEachCostInSlot(series, visit) {
  const { times, evenPeriod } = series;
  let i = 0;
  // Base 32, with the lowest digit first. The last digit counts from `_`.
  const next = () => {
    for (let number = 0, unit = 1; ; unit *= 32) {
      const code = times.charCodeAt(i++);
      if (code >= 0x5f) return number + unit * (code - 0x5f);
      number += unit * (code - (code < 0x41 ? 0x30 : 0x37));
    }
  };
  forEachCost(series, node => {
    for (let left = next(), slot = 0; left > 0; left--) {
      const step = next();
      const samples = step & 1 || next();
      visit(node, samples, evenPeriod === undefined ? next() : samples * evenPeriod, slot += step >> 1);
    }
  });
}

// One number for each node: its own, and with its callees'. `range` has the
// first slot to count and the one after the last.
class Measure {
  constructor(profile, series, { ofSamples = false, range = null, realSelf = false }) {
    this.profile = profile;
    this.self = new Float64Array(profile.size);
    const add = (node, samples, period, slot) => {
      if (!range || (range.first <= slot && slot < range.end)) this.self[node] += ofSamples ? samples : period;
    };
    for (const one of series) (range ? forEachCostInSlot : forEachCost)(one, add);
    this.total = profile.sumUp(this.self.slice());
    this.whole = this.total[0];
    if (realSelf) profile.giveToRealFunctions(this.self);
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
