// Connects the parts. A control changes the address, and the page then shows what
// that says.

class Page {
  constructor(data) {
    this.notes = data.notes;
    this.profile = new Profile(data);
    this.mode = new (data.compares ? ComparisonMode : SingleMode)(this.profile, data);
    this.address = new Address(() => this.render());
    this.graph = new Graph(this);
    this.strip = data.slots ? new Strip(this, data.slots) : null;
    this.table = new FunctionTable(func => this.pick(func));
    this.tooltip = new Tooltip(this.mode);
    // The choices that are on show.
    this.shown = {};
    // Marks by function, or null: what the search found, and what is lit up.
    this.found = this.lit = null;

    byId("title").textContent = data.title;
    byId("self").hidden = !this.profile.hasInlined;
    document.title = `${data.title} · flame graph`;
    this.readTheme(matchMedia("(prefers-color-scheme: dark)").matches);
    this.listenToControls();
    this.listenToKeys();
    this.render();
  }

  listenToControls() {
    const onClick = (id, action) => byId(id).addEventListener("click", action);
    onClick("top-down", () => this.turn(""));
    onClick("bottom-up", () => this.turn("bottom-up"));
    onClick("reset", () => this.zoomTo(this.view.root));
    onClick("show-table", () => {
      byId("show-table").setAttribute("aria-pressed", byId("functions").hidden);
      byId("functions").hidden = !byId("functions").hidden;
    });
    onClick("theme", () => {
      this.readTheme(document.documentElement.dataset.theme !== "dark");
      this.graph.draw();
      this.strip?.draw();
      this.table.fillRows();
    });
    for (const id of ["event", "thread", "side", "self"])
      byId(id).addEventListener("change", () => this.address.change({ [id]: byId(id).value }));
    byId("search").addEventListener("input", () => this.search(byId("search").value, "typing"));
  }

  listenToKeys() {
    const field = byId("search");
    const goToField = () => {
      field.focus();
      field.select();
    };
    const unlessTyping = action => ({ target }) => target.matches("input, select") ? false : action();
    onKeys(field, {
      Enter: ({ shiftKey }) => this.step(shiftKey ? -1 : 1),
      Escape: () => field.value ? this.search("") : false,
    });
    field.addEventListener("blur", () => this.graph.showCursor(false));
    onKeys(document, {
      "/": unlessTyping(goToField),
      n: unlessTyping(() => this.step(1)),
      N: unlessTyping(() => this.step(-1)),
      Escape: () => this.graph.focus.parent ? this.zoomTo(this.view.root)
        : this.shown.search || this.lit ? this.search("") : this.chooseTime(""),
    });
    document.addEventListener("keydown", event => {
      if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
      goToField();
      event.preventDefault();
    });
  }

  readTheme(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    this.palette = new Palette();
    byId("legend").replaceChildren(...this.mode.legend(this.palette).map(
      ([name, colour]) => element("span", "", swatch(colour), name)));
  }

  turn(direction) {
    if (direction !== this.shown.direction) this.address.change({ direction, zoom: "" });
  }

  zoomTo(box, run) { this.address.change({ zoom: box.path }, run); }
  chooseTime(time, run) { this.address.change({ time }, run); }
  search(text, run) { this.address.change({ search: text, function: "" }, run); }

  // Lights up one function of the table, until it is picked again.
  pick({ key }) { this.address.change({ function: key === this.shown.function ? "" : key }); }

  // Goes to the next or the previous box that is lit, heaviest first.
  step(direction) {
    if (!this.lit) return;
    this.matches ??= { boxes: findBoxes(this.view, this.lit), at: direction > 0 ? -1 : 0 };
    const { boxes, at } = this.matches;
    if (!boxes.length) return;
    const box = boxes[this.matches.at = (at + direction + boxes.length) % boxes.length];
    this.zoomTo(this.graph.focusFor(box), "matches");
    this.graph.moveTo(box);
    this.writeMatched();
  }

  // Does again only what depends on a choice that changed.
  render() {
    const { mode, shown } = this;
    const choices = this.shown = this.address.choices;
    const changed = (...names) => names.some(name => choices[name] !== shown[name]);
    const range = this.strip?.rangeOf(choices.time);
    const hasNewCosts = changed("event", "thread", "side", "self", "time");
    const hasNewBoxes = hasNewCosts || changed("direction");
    const hasNewMarks = changed("search", "function");
    const isBottomUp = choices.direction === "bottom-up";

    if (hasNewCosts) this.select(choices, range);
    if (hasNewMarks) this.light(choices);
    if (hasNewCosts || changed("search")) this.fillTable();
    if (hasNewCosts || hasNewMarks) this.strip?.show(mode.activity(this.lit), range);
    if (hasNewBoxes) this.view = new (isBottomUp ? BottomUpView : TopDownView)(mode.width, mode.others);
    if (hasNewBoxes || hasNewMarks) this.matches = null;
    if (hasNewBoxes || changed("zoom")) {
      this.graph.show(this.view.find(choices.zoom));
      this.graph.scrollToFocus();
    } else {
      this.graph.draw();
    }

    byId("top-down").setAttribute("aria-pressed", !isBottomUp);
    byId("bottom-up").setAttribute("aria-pressed", isBottomUp);
    byId("reset").disabled = !this.graph.focus.parent;
    if (byId("search").value !== choices.search) byId("search").value = choices.search;
    this.writeMatched();
  }

  select(choices, range) {
    const { mode } = this;
    mode.select(choices, range);
    byId("self").value = choices.self === "real" ? "real" : "";
    byId("summary").textContent = mode.summary;
    byId("notes").replaceChildren(...this.notes
      .filter(({ eventIndex }) => eventIndex === undefined || !mode.event || eventIndex === mode.event.eventIndex)
      .map(({ text }) => element("li", "", text)));
  }

  light({ search, function: key }) {
    const { functions } = this.profile;
    const { marks = null, problem = "" } = search.trim() ? findFunctions(functions, search.trim()) : {};
    const picked = functions.find(func => func.key === key);
    this.found = marks;
    this.problem = problem;
    this.lit = picked ? Uint8Array.from(functions, func => func === picked) : marks;
    this.table.mark(picked);
    this.graph.showCursor(false);
  }

  writeMatched() {
    const { lit, matches, problem, mode: { width } } = this;
    const place = matches?.boxes.length
      ? ` · ${matches.at + 1} of ${matches.boxes.length}${matches.boxes.length === MOST_MATCHES ? " or more" : ""}` : "";
    byId("matched").textContent = lit ? `${percent(width.under(lit), width.whole)} matched${place}` : problem;
    byId("search").setAttribute("aria-invalid", Boolean(problem));
  }

  fillTable() {
    const { mode, found } = this;
    const names = nameColumns(func => mode.swatchOf(func, this.palette), func => mode.rowOf(func));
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
  describe(box, point) { this.tooltip.show(box, point); }
}

new Page(JSON.parse(byId("data").textContent));
