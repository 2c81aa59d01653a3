// Draws the boxes that are in sight, and finds the one under the pointer.

const ROW_HEIGHT = 19;
const NARROWEST_BOX = 1;
const NARROWEST_LABEL = 28;
const LABEL_PADDING = 4;

class Graph {
  // `owner` gives colours (`palette`, `colourOf`) and hears of the pointer
  // (`hover`, `zoomTo`).
  constructor(owner) {
    this.owner = owner;
    this.canvas = byId("graph");
    this.scroller = byId("scroller");
    this.context = this.canvas.getContext("2d");
    // For each depth, {box, x, width} from left to right.
    this.rows = [];

    new ResizeObserver(() => this.show(this.focus)).observe(this.scroller);
    this.scroller.addEventListener("scroll", () => {
      this.point(null);
      this.draw();
    });
    this.canvas.addEventListener("mousemove", event => this.point(event));
    this.canvas.addEventListener("mouseleave", () => this.point(null));
    this.canvas.addEventListener("click", event => {
      const placed = this.placedAt(event);
      if (placed) owner.zoomTo(placed.box);
      this.point(event);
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
    if (focus.members) this.rows[focus.depth] = placeSiblings(focus.members, Math.ceil(this.width / 4) + 1);
    for (;;) {
      const row = this.rows.at(-1).flatMap(({ box }) => placeSiblings(box.children, Infinity));
      if (!row.length) break;
      this.rows.push(row);
    }
    byId("extent").style.height = `${(this.rows.length + 1) * ROW_HEIGHT}px`;
    this.point(null);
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

  point(event) {
    const placed = event && this.placedAt(event);
    this.owner.hover(placed?.box, event);
    byId("outline").hidden = !placed;
    this.canvas.style.cursor = placed ? "pointer" : "";
    if (!placed) return;
    Object.assign(byId("outline").style, {
      left: `${placed.x}px`, top: `${placed.box.depth * ROW_HEIGHT}px`,
      width: `${placed.width - 1}px`, height: `${ROW_HEIGHT - 1}px`,
    });
  }

  draw() {
    const { canvas, context, width } = this;
    const { clientHeight: height, scrollTop } = this.scroller;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    canvas.style.width = `${width}px`;
    canvas.style.height = `${height}px`;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.textBaseline = "middle";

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
    context.fillText(this.fit(owner.labelOf(box), filled - 2 * LABEL_PADDING),
                     left + LABEL_PADDING, y + ROW_HEIGHT / 2);
  }

  fit(name, room) {
    // No character is narrower than two pixels, and names can be enormous.
    let length = Math.min(name.length, Math.floor(room / 2));
    for (;;) {
      const text = length < name.length ? `${name.slice(0, length)}…` : name;
      const { width } = this.context.measureText(text);
      if (width <= room || length <= 0) return text;
      length = Math.min(length - 1, Math.ceil(length * room / width));
    }
  }
}
