// What differs between the graph of one profile and that of a comparison.
//
// A mode fills its menus, and on `select` sets the `width` and `other` measures
// that they choose. The rest describes those measures to the reader.

function fillMenu(menu, labels) {
  menu.replaceChildren();
  labels.forEach((label, index) => menu.add(new Option(label, index)));
  menu.hidden = labels.length < 2;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return [...groups.values()];
}

class SingleMode {
  constructor(profile, { series }) {
    this.profile = profile;
    for (const one of series)
      one.period = one.costs.reduce((sum, cost, i) => i % 3 === Measure.PERIOD ? sum + cost : sum, 0);
    this.events = groupBy(series, one => one.eventIndex).sort((a, b) => a[0].eventIndex - b[0].eventIndex);
    fillMenu(byId("event"), this.events.map(([first]) => first.event));
    byId("side").hidden = true;
  }

  // All threads, then each name with its threads, heaviest first.
  fillThreads(series) {
    const chosen = this.threads?.[byId("thread").selectedIndex];
    const periodOf = some => some.reduce((sum, one) => sum + one.period, 0);
    const heaviestFirst = groups => groups.sort((a, b) => periodOf(b) - periodOf(a));
    const whole = periodOf(series);
    const labels = ["All threads"];
    this.threads = [{ series }];
    const offer = (label, choice) => {
      labels.push(`${label} (${percent(periodOf(choice.series), whole)})`);
      this.threads.push(choice);
    };
    for (const named of series.length > 1 ? heaviestFirst(groupBy(series, one => one.comm)) : []) {
      const { comm } = named[0];
      const indent = named.length > 1 ? "\u2003" : "";
      if (indent) offer(`${comm}, ${named.length} threads`, { comm, series: named });
      for (const own of heaviestFirst(groupBy(named, one => one.tid)))
        offer(`${indent}${comm} ${own[0].tid}`, { comm, tid: own[0].tid, series: own });
    }
    fillMenu(byId("thread"), labels);
    byId("thread").selectedIndex = Math.max(0, this.threads.findIndex(
      ({ comm, tid }) => comm === chosen?.comm && tid === chosen?.tid));
  }

  select() {
    const ofEvent = this.events[byId("event").selectedIndex] ?? [];
    if (ofEvent[0] !== this.event || !this.threads) this.fillThreads(ofEvent);
    this.event = ofEvent[0];
    const { series } = this.threads[byId("thread").selectedIndex];
    this.width = new Measure(this.profile, series, Measure.PERIOD);
    this.other = new Measure(this.profile, series, Measure.SAMPLES);
    this.functionCosts = this.width.byFunction();
  }

  get summary() {
    if (!this.event) return "No samples";
    const { event, unit } = this.event;
    return `${counted(this.other.whole, "sample")} · ${periodText(this.width.whole, unit)} of ${event}`;
  }

  legend(palette) {
    const kinds = new Set(this.profile.functions.map(func => func.kind));
    const inlined = this.profile.positions.some(position => position.inlined);
    return [
      kinds.has("user") && ["user", palette.tone("user")],
      inlined && ["inlined", palette.tone("user", true)],
      kinds.has("kernel") && ["kernel", palette.tone("kernel")],
      kinds.has("jit") && ["JIT", palette.tone("jit")],
      kinds.has("wait") && ["waiting", palette.tone("wait")],
      kinds.has("unknown") && ["no name", palette.tone("unknown")],
    ].filter(Boolean);
  }

  colourOf(box, palette) { return palette.ofFunction(box.func, box.inlined); }
  swatchOf(func, palette) { return palette.ofFunction(func, func.alwaysInlined); }
  labelOf(box) { return box.func.name; }

  facts(box) {
    const cost = period => `${percent(period, this.width.whole)} · ${periodText(period, this.event?.unit)}`;
    return [["Total", `${cost(box.weight)} · ${counted(box.other, "sample")}`], ["Self", cost(box.self)]];
  }

  hasCost(func) { return this.functionCosts.total[func.index] > 0; }

  get columns() {
    const { self, total } = this.functionCosts;
    return [shareColumn("Self", self, this.width.whole), shareColumn("Total", total, this.width.whole)];
  }
}

class ComparisonMode {
  constructor(profile, { series, compares }) {
    const measure = side => new Measure(profile, series.filter(one => one.side === side), Measure.PERIOD);
    this.baseline = measure("baseline");
    this.candidate = measure("candidate");
    this.before = this.baseline.byFunction();
    this.after = this.candidate.byFunction();
    this.event = series[0];
    this.asShares = compares === "shares";
    byId("event").hidden = byId("thread").hidden = true;
  }

  select() {
    const sides = [this.candidate, this.baseline];
    [this.width, this.other] = byId("side").value === "candidate" ? sides : sides.reverse();
  }

  // A box's baseline and candidate costs.
  sidesOf({ weight, other }) { return this.width === this.baseline ? [weight, other] : [other, weight]; }

  get summary() {
    if (!this.event) return "No samples";
    const { event, unit } = this.event;
    if (this.asShares) return `Shares of ${event}`;
    const [before, after] = [this.baseline.whole, this.candidate.whole];
    return `${periodText(before, unit)} → ${periodText(after, unit)} of ${event} (${changeText(before, after)})`;
  }

  legend(palette) {
    return [["faster", palette.ofChange(-1)], ["same", palette.ofChange(0)], ["slower", palette.ofChange(1)]];
  }

  // Full colour means doubled or halved. Small boxes, whose changes are mostly
  // noise, are toned down.
  colourOfChange(before, after, palette) {
    const damping = 0.005 * this.width.whole;
    return palette.ofChange(2 * (after - before) / (Math.max(before, after) + damping) || 0);
  }

  colourOf(box, palette) { return this.colourOfChange(...this.sidesOf(box), palette); }

  swatchOf({ index }, palette) {
    return this.colourOfChange(this.before.total[index], this.after.total[index], palette);
  }

  labelOf(box) { return box.func.kind === "kernel" ? `[k] ${box.func.name}` : box.func.name; }

  facts(box) {
    const [before, after] = this.sidesOf(box);
    const cost = (period, { whole }) =>
      percent(period, whole) + (this.asShares ? "" : ` · ${periodText(period, this.event?.unit)}`);
    return [["Baseline", cost(before, this.baseline)], ["Candidate", cost(after, this.candidate)],
            ["Change", changeText(before, after)]];
  }

  hasCost({ index }) { return this.before.total[index] > 0 || this.after.total[index] > 0; }

  get columns() {
    const { before, after } = this;
    const { self, total } = this.width === this.baseline ? before : after;
    return [changeColumn("Self ±", before.self, after.self), changeColumn("Total ±", before.total, after.total),
            shareColumn("Self", self, this.width.whole), shareColumn("Total", total, this.width.whole)];
  }
}
