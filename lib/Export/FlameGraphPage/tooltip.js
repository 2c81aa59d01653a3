// Says all that is known of one box.

const LINES_IN_TOOLTIP = 3;
const TOOLTIP_GAP = 14;

class Tooltip {
  constructor(mode) {
    this.mode = mode;
    this.element = byId("tooltip");
  }

  contents(box) {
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

  // Beside a point of the window. With no box, it is hidden.
  show(box, point) {
    const { element: tooltip } = this;
    tooltip.hidden = !box;
    if (!box) return;
    if (box !== this.box) tooltip.replaceChildren(...this.contents(box));
    this.box = box;
    const { offsetWidth, offsetHeight } = tooltip;
    const below = point.y + TOOLTIP_GAP;
    const top = below + offsetHeight < innerHeight ? below : point.y - TOOLTIP_GAP - offsetHeight;
    tooltip.style.left = `${Math.max(0, Math.min(point.x + TOOLTIP_GAP, innerWidth - offsetWidth - TOOLTIP_GAP))}px`;
    tooltip.style.top = `${Math.max(0, top)}px`;
  }
}
