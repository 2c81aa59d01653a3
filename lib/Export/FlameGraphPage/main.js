// Connects the controls to the graph, the table and the tooltip.

const LINES_IN_TOOLTIP = 3;

class Page {
  constructor(data) {
    this.profile = new Profile(data);
    this.mode = new (data.compares ? ComparisonMode : SingleMode)(this.profile, data);
    this.graph = new Graph(this);
    this.table = new FunctionTable(func => this.pick(func));
    this.direction = TopDownView;
    // Marks by function, or null: what the search found, and what is lit up.
    this.found = this.lit = null;

    byId("title").textContent = data.title;
    document.title = `${data.title} · flame graph`;
    this.readTheme(matchMedia("(prefers-color-scheme: dark)").matches);
    this.listen();
    this.select();
  }

  listen() {
    const onClick = (id, action) => byId(id).addEventListener("click", action);
    onClick("top-down", () => this.turn(TopDownView));
    onClick("bottom-up", () => this.turn(BottomUpView));
    onClick("reset", () => this.zoomTo(this.view.root));
    onClick("show-table", () => {
      byId("show-table").ariaPressed = byId("functions").hidden;
      byId("functions").hidden = !byId("functions").hidden;
    });
    onClick("theme", () => {
      this.readTheme(document.documentElement.dataset.theme !== "dark");
      this.graph.draw();
      this.fillTable();
    });
    for (const id of ["event", "thread", "side"]) byId(id).addEventListener("change", () => this.select());
    byId("search").addEventListener("input", () => this.search());
    document.addEventListener("keydown", event => this.press(event));
  }

  press(event) {
    const field = byId("search");
    const searching = event.target === field;
    if ((event.key === "/" && !searching) || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
      field.focus();
      field.select();
    } else if (event.key === "Escape" && this.lit && (searching || !this.graph.focus.parent)) {
      field.value = "";
      this.search();
    } else if (event.key === "Escape") {
      this.zoomTo(this.view.root);
    } else {
      return;
    }
    event.preventDefault();
  }

  readTheme(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    this.palette = new Palette();
    byId("legend").replaceChildren(...this.mode.legend(this.palette).map(
      ([name, colour]) => element("span", "", swatch(colour), name)));
  }

  select() {
    this.mode.select();
    byId("summary").textContent = this.mode.summary;
    this.view = new this.direction(this.mode.width, this.mode.other);
    this.zoomTo(this.graph.focus?.counterpartIn(this.view) ?? this.view.root);
    this.fillTable();
    this.light(this.lit);
  }

  turn(direction) {
    this.direction = direction;
    byId("top-down").ariaPressed = direction === TopDownView;
    byId("bottom-up").ariaPressed = direction === BottomUpView;
    this.view = new direction(this.mode.width, this.mode.other);
    this.zoomTo(this.view.root);
  }

  zoomTo(box) {
    this.graph.show(box);
    this.graph.scrollToFocus();
    byId("reset").disabled = !box.parent;
  }

  search() {
    const query = byId("search").value.trim();
    this.found = query ? findFunctions(this.profile.functions, query) : null;
    this.picked = null;
    this.fillTable();
    this.light(this.found);
  }

  // Lights up one function of the table, until it is picked again.
  pick(func) {
    this.picked = func === this.picked ? null : func;
    this.light(this.picked ? Uint8Array.from(this.profile.functions, other => other === func) : this.found);
  }

  light(marks) {
    const { width } = this.mode;
    this.lit = marks;
    byId("matched").textContent = marks ? `${percent(width.under(marks), width.whole)} matched` : "";
    this.graph.draw();
  }

  fillTable() {
    const { mode, found } = this;
    const names = nameColumns(func => mode.swatchOf(func, this.palette));
    this.table.show([...mode.columns, ...names], this.profile.functions.filter(
      func => func.kind !== "thread" && mode.hasCost(func) && (!found || found[func.index])));
  }

  colourOf(box) {
    const { lit, palette } = this;
    if (lit?.[box.func.index]) return palette.tone("match");
    if (lit && box.members?.some(({ func }) => lit[func.index])) return palette.tone("match", true);
    return this.mode.colourOf(box, palette);
  }

  labelOf(box) { return this.mode.labelOf(box); }

  describe(box) {
    const { name, object, kind } = box.func;
    const inlined = box.inlinedWeight < box.weight ? `${percent(box.inlinedWeight, box.weight)} inlined` : "inlined";
    const notes = [object, kind === "kernel" && "kernel", box.inlinedWeight && inlined];
    const list = pairs => element("dl", "", ...pairs.flatMap(
      ([term, text]) => [element("dt", "", term), element("dd", "", text)]));
    const lines = box.lines.slice(0, LINES_IN_TOOLTIP).map(
      ([{ file, line }, weight]) => [percent(weight, this.mode.width.whole), `${file}:${line}`]);
    return [element("h2", "", name), element("div", "faint", notes.filter(Boolean).join(" · ")),
            list(this.mode.facts(box)), lines.length ? list(lines) : ""];
  }

  hover(box, pointer) {
    const tooltip = byId("tooltip");
    tooltip.hidden = !box;
    if (!box) return;
    if (box !== this.described) tooltip.replaceChildren(...this.describe(box));
    this.described = box;
    const gap = 14;
    const { offsetWidth, offsetHeight } = tooltip;
    const below = pointer.clientY + gap;
    tooltip.style.left = `${Math.max(0, Math.min(pointer.clientX + gap, innerWidth - offsetWidth - gap))}px`;
    tooltip.style.top = `${below + offsetHeight < innerHeight ? below : Math.max(0, below - offsetHeight - 2 * gap)}px`;
  }
}

new Page(JSON.parse(byId("data").textContent));
