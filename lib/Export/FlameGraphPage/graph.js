// Draws the boxes that are in sight, and finds the one under the pointer or the
// keyboard's cursor.

const ROW_HEIGHT = 19;
const NARROWEST_BOX = 1;
const NARROWEST_LABEL = 28;
const LABEL_PADDING = 4;
const NARROWEST_MATCH = 60;

class Graph {
  // `owner` gives colours and labels (`palette`, `colourOf`, `labelOf`), and hears
  // of what the reader does (`describe`, `zoomTo`).
  constructor(owner) {
    this.owner = owner;
    this.canvas = byId("graph");
    this.scroller = byId("scroller");
    // For each depth, {box, x, width} from left to right.
    this.rows = [];
    // The box that the keyboard is at. It is hidden while the pointer is in use.
    this.cursor = null;
    this.showsCursor = false;

    new ResizeObserver(() => this.show(this.focus)).observe(this.scroller);
    this.scroller.addEventListener("scroll", () => {
      this.showCursor(this.showsCursor);
      this.draw();
    });
    this.listenToPointer();
    this.listenToKeys();
  }

  listenToPointer() {
    const point = event => {
      const placed = this.placedAt(event);
      this.showsCursor = false;
      this.canvas.style.cursor = placed ? "pointer" : "";
      this.outline(placed, { x: event.clientX, y: event.clientY });
    };
    this.canvas.addEventListener("mousemove", point);
    this.canvas.addEventListener("mouseleave", () => this.showCursor(false));
    this.canvas.addEventListener("click", event => {
      const placed = this.placedAt(event);
      if (placed) this.owner.zoomTo(placed.box);
      point(event);
    });
  }

  listenToKeys() {
    const go = find => () => this.moveTo((find(this.placedOf(this.cursor)) ?? this.placedOf(this.cursor)).box);
    const beside = step => go(placed => {
      const row = this.rows[placed.box.depth];
      return row[row.indexOf(placed) + step];
    });
    const zoomTo = box => {
      this.showsCursor = true;
      this.owner.zoomTo(box);
    };
    this.canvas.addEventListener("focus", () => this.canvas.matches(":focus-visible") && this.moveTo(this.cursor));
    this.canvas.addEventListener("blur", () => this.showCursor(false));
    onKeys(this.canvas, {
      ArrowLeft: beside(-1),
      ArrowRight: beside(1),
      ArrowUp: go(({ box }) => this.placedOf(box.parent)),
      ArrowDown: go(({ box }) => this.rows[box.depth + 1]?.find(below => below.box.parent === box)),
      Home: go(() => this.rows[this.focus.depth][0]),
      Enter: () => zoomTo(this.cursor),
      Backspace: () => zoomTo(this.focus.parent ?? this.focus),
    });
  }

  // Gives `focus` the whole width, below its ancestors.
  show(focus) {
    this.focus = focus;
    this.width = byId("extent").clientWidth;
    this.rows = [];
    for (let box = focus; box; box = box.parent) this.rows.push([{ box, x: 0, width: this.width }]);
    this.rows.reverse();
    const scale = focus.weight ? this.width / focus.weight : 0;
    const place = box => ({ box, x: (box.start - focus.start) * scale, width: box.weight * scale });
    const placeSiblings = (boxes, mostMerged) => {
      const shown = boxes.filter(box => box.weight * scale >= NARROWEST_BOX);
      const narrow = boxes.filter(box => box.weight && box.weight * scale < NARROWEST_BOX);
      while (narrow.length) shown.push(new Remainder(narrow.splice(0, mostMerged)));
      return shown.map(place).filter(({ width }) => width >= NARROWEST_BOX);
    };
    // Members that are still too narrow form groups that one more click opens.
    if (focus.members?.length > 1) this.rows[focus.depth] = placeSiblings(focus.members, Math.ceil(this.width / 4) + 1);
    for (;;) {
      const row = this.rows.at(-1).flatMap(({ box }) => placeSiblings(box.children, Infinity));
      if (!row.length) break;
      this.rows.push(row);
    }
    byId("extent").style.height = `${(this.rows.length + 1) * ROW_HEIGHT}px`;
    if (!this.placedOf(this.cursor)) this.cursor = this.rows[focus.depth][0]?.box ?? focus.parent;
    this.showCursor(this.showsCursor);
    this.draw();
  }

  scrollToFocus() {
    const top = this.focus.depth * ROW_HEIGHT - this.scroller.scrollTop;
    if (top < 0 || top > 0.6 * this.scroller.clientHeight)
      this.scroller.scrollTop = (this.focus.depth - 3) * ROW_HEIGHT;
  }

  placedAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.scroller.scrollTop) / ROW_HEIGHT)];
    return row?.find(({ x, width }) => x <= offsetX && offsetX < x + width);
  }

  placedOf(box) { return this.rows[box?.depth]?.find(placed => placed.box === box); }

  // The box to zoom to so that this one can be read: the present one, if it will do.
  focusFor(box) {
    if (box.depth >= this.focus.depth && this.placedOf(box)?.width >= NARROWEST_MATCH) return this.focus;
    let focus = box;
    while (focus.parent && focus.parent.weight * NARROWEST_MATCH <= box.weight * this.width) focus = focus.parent;
    return focus;
  }

  // Puts the cursor on a box that is placed, and scrolls to it.
  moveTo(box) {
    const { scroller } = this;
    const top = box.depth * ROW_HEIGHT;
    if (top < scroller.scrollTop || top + ROW_HEIGHT > scroller.scrollTop + scroller.clientHeight)
      scroller.scrollTop = top - scroller.clientHeight / 2;
    this.cursor = box;
    this.showCursor(true);
  }

  showCursor(shown) {
    const placed = shown ? this.placedOf(this.cursor) : null;
    const { left, top } = byId("extent").getBoundingClientRect();
    this.showsCursor = shown;
    this.outline(placed, placed && { x: left + placed.x, y: top + (placed.box.depth + 0.5) * ROW_HEIGHT });
  }

  // `point` is where to describe it, in the window.
  outline(placed, point) {
    this.owner.describe(placed?.box, point);
    byId("outline").hidden = !placed;
    if (!placed) return;
    Object.assign(byId("outline").style, {
      left: `${placed.x}px`, top: `${placed.box.depth * ROW_HEIGHT}px`,
      width: `${placed.width - 1}px`, height: `${ROW_HEIGHT - 1}px`,
    });
  }

  draw() {
    const { clientHeight: height, scrollTop } = this.scroller;
    const context = this.context = resizeCanvas(this.canvas, this.width, height);
    const end = Math.min(this.rows.length, (scrollTop + height) / ROW_HEIGHT);
    for (let depth = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT)); depth < end; depth++) {
      context.globalAlpha = depth < this.focus.depth ? 0.55 : 1;
      for (const placed of this.rows[depth]) this.drawBox(placed, Math.round(depth * ROW_HEIGHT - scrollTop));
    }
  }

  drawBox({ box, x, width }, y) {
    const { context, owner } = this;
    const snap = length => Math.round(length * devicePixelRatio) / devicePixelRatio;
    const left = snap(x);
    const filled = snap(x + width) - left - (width >= 3 ? 1 : 0);
    context.fillStyle = owner.colourOf(box);
    context.fillRect(left, y, filled, ROW_HEIGHT - 1);
    if (width < NARROWEST_LABEL) return;
    context.font = `${box.inlined ? "italic " : ""}12px system-ui, sans-serif`;
    context.fillStyle = owner.palette.text;
    context.fillText(shorten(owner.labelOf(box), filled - 2 * LABEL_PADDING, context),
                     left + LABEL_PADDING, y + ROW_HEIGHT / 2);
  }
}
