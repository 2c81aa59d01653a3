// What differs between the graph of one profile and that of a comparison.
//
// On `select`, a mode sets its menus to the reader's choices, and sets the `width`
// and `others` measures that those choose. The rest describes them to the reader.

// Returns the option with that value, or else the first. Each has a value and a label.
function fillMenu(menu, options, value) {
  const chosen = options.find(option => option.value === value) ?? options[0];
  menu.replaceChildren(...options.map(option => new Option(option.label, option.value, false, option === chosen)));
  menu.hidden = options.length < 2;
  return chosen;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return [...groups.values()];
}

// All threads, then each name with its threads, heaviest first. A thread that was
// renamed is under each of its names, and then once more as a whole.
function threadOptions(series) {
  const periodOf = some => some.reduce((sum, one) => sum + one.period, 0);
  const heaviestFirst = groups => groups.sort((a, b) => periodOf(b) - periodOf(a));
  const whole = periodOf(series);
  const options = [{ value: "", label: "All threads", series }];
  const offer = (value, label, some) => options.push(
    { value, label: `${label} (${percent(periodOf(some), whole)})`, series: some });
  const renamed = heaviestFirst(groupBy(series, one => one.tid)).filter(names => names.length > 1);
  const renamedTids = new Set(renamed.map(([{ tid }]) => tid));
  for (const named of series.length > 1 ? heaviestFirst(groupBy(series, one => one.comm)) : []) {
    const { comm } = named[0];
    const indent = named.length > 1 ? "\u2003" : "";
    if (indent) offer(`:${comm}`, `${comm}, ${named.length} threads`, named);
    for (const one of named.toSorted((a, b) => b.period - a.period))
      offer(renamedTids.has(one.tid) ? `${one.tid}:${comm}` : `${one.tid}`, `${indent}${comm} ${one.tid}`, [one]);
  }
  for (const names of renamed)
    offer(`${names[0].tid}`, `Thread ${names[0].tid}, as ${names.map(one => one.comm).join(" and ")}`, names);
  return options;
}

class SingleMode {
  constructor(profile, { series, slots }) {
    this.profile = profile;
    this.slots = slots;
    for (const one of series) {
      one.period = 0;
      forEachCost(one, (node, samples, period) => one.period += period);
    }
    this.events = groupBy(series, one => one.eventIndex).sort((a, b) => a[0].eventIndex - b[0].eventIndex).map(
      (some, i) => ({ value: i ? `${some[0].eventIndex}` : "", label: some[0].event, series: some }));
    byId("side").hidden = true;
  }

  select({ event, thread, self }, range) {
    const ofEvent = fillMenu(byId("event"), this.events, event)?.series ?? [];
    this.event = ofEvent[0];
    this.series = fillMenu(byId("thread"), threadOptions(ofEvent), thread).series;
    const how = { range: this.event?.times ? range : null, realSelf: self === "real" };
    this.width = new Measure(this.profile, this.series, how);
    this.others = [new Measure(this.profile, this.series, { ...how, ofSamples: true })];
    this.functionCosts = this.width.byFunction();
  }

  // For the strip, with the part that is under a marked function.
  activity(marks) {
    if (!this.event?.times) return null;
    const { functions, func } = this.profile;
    const { unit, sampleInterval } = this.event;
    const [busy, waiting, matched] = [0, 1, 2].map(() => new Float64Array(this.slots.count));
    const under = marks && this.profile.nodesUnder(marks);
    for (const one of this.series)
      forEachCostInSlot(one, (node, samples, period, slot) => {
        const cost = sampleInterval ? samples * sampleInterval : period;
        (functions[func[node]]?.kind === "wait" ? waiting : busy)[slot] += cost;
        if (under?.[node]) matched[slot] += cost;
      });
    return { busy, waiting, matched, isTime: unit === "nanoseconds" || Boolean(sampleInterval) };
  }

  get summary() {
    if (!this.event) return "No samples";
    const { event, unit, isMeasure } = this.event;
    if (!this.width.whole && !this.others[0].whole) return `No ${isMeasure ? "time" : "samples"} of ${event} here`;
    // A measure counts spans of time, which are no samples.
    const samples = isMeasure ? "" : `${counted(this.others[0].whole, "sample")} · `;
    return `${samples}${periodText(this.width.whole, unit)} of ${event}`;
  }

  legend(palette) {
    const kinds = new Set(this.profile.functions.map(func => func.kind));
    return [
      kinds.has("user") && ["user", palette.tone("user")],
      this.profile.hasInlined && ["inlined", palette.tone("user", true)],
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
    const samples = this.event?.isMeasure ? "" : ` · ${counted(box.others[0], "sample")}`;
    return [["Total", cost(box.weight) + samples], ["Self", cost(box.self)]];
  }

  rowOf(func) { return { name: func.name, mark: func.alwaysInlined ? INLINED_MARK : "" }; }
  hasCost(func) { return this.functionCosts.total[func.index] > 0; }

  get columns() {
    const { self, total } = this.functionCosts;
    return [shareColumn("Self", self, this.width.whole), shareColumn("Total", total, this.width.whole)];
  }
}

class ComparisonMode {
  constructor(profile, { series, compares }) {
    this.profile = profile;
    this.series = series;
    this.event = series[0];
    this.compares = compares;
    byId("event").hidden = byId("thread").hidden = true;
  }

  // By default a box is as wide as its two sides together, so what is gone shows too.
  select({ side, self }) {
    const measure = series => new Measure(this.profile, series, { realSelf: self === "real" });
    const sides = ["baseline", "candidate"];
    this.others = sides.map(name => measure(this.series.filter(one => one.side === name)));
    this.width = this.others[sides.indexOf(side)] ?? measure(this.series);
    [this.before, this.after] = this.others.map(other => other.byFunction());
    byId("side").value = sides.includes(side) ? side : "";
  }

  activity() { return null; }

  costText(period) { return this.compares === "shares" ? `${period.toFixed(2)}%` : periodText(period, this.event?.unit); }

  get summary() {
    if (!this.event) return "No samples";
    if (this.compares === "shares") return `Shares of ${this.event.event}`;
    const [before, after] = this.others.map(other => other.whole);
    const each = this.compares === "rates" ? " a second" : "";
    return `${this.costText(before)} → ${this.costText(after)} of ${this.event.event}${each} (${changeText(before, after)})`;
  }

  legend(palette) {
    return [["faster", palette.ofChange(-1)], ["same", palette.ofChange(0)], ["slower", palette.ofChange(1)]];
  }

  // Full colour means doubled or halved. Small boxes, whose changes are mostly
  // noise, are toned down.
  colourOfChange(before, after, palette) {
    const damping = 0.005 * Math.max(...this.others.map(other => other.whole));
    return palette.ofChange(2 * (after - before) / (Math.max(before, after) + damping) || 0);
  }

  colourOf(box, palette) { return this.colourOfChange(...box.others, palette); }

  swatchOf({ index }, palette) {
    return this.colourOfChange(this.before.total[index], this.after.total[index], palette);
  }

  // Colour is taken by the change, so words mark the kernel and what is inlined.
  labelOf(box) { return box.inlined ? box.func.label + INLINED_MARK : box.func.label; }

  facts({ others }) {
    const [before, after] = others.map((period, side) => percent(period, this.others[side].whole) +
                                       (this.compares === "shares" ? "" : ` · ${this.costText(period)}`));
    return [["Baseline", before], ["Candidate", after], ["Change", changeText(...others)]];
  }

  rowOf({ index, label, alwaysInlined }) {
    const fate = !this.after.total[index] ? " (gone)" : !this.before.total[index] ? " (new)" : "";
    return { name: label, mark: (alwaysInlined ? INLINED_MARK : "") + fate };
  }

  hasCost({ index }) { return this.before.total[index] > 0 || this.after.total[index] > 0; }

  get columns() {
    const { before, after } = this;
    const text = period => this.costText(period);
    const largest = Math.max(...this.others.map(other => other.whole));
    return [changeColumn("Self ±", before.self, after.self, text),
            changeColumn("Total ±", before.total, after.total, text),
            shareColumn("Baseline", before.total, largest, text, "number side"),
            shareColumn("Candidate", after.total, largest, text, "number side")];
  }
}
