// The strip of activity over time, where the reader chooses a range of slots:
// {first, end}, with the end after the last.

const BAR_HEIGHT = 44;
const AXIS_HEIGHT = 16;
const TICK_SPACING = 80;

class Strip {
  // `owner` gives the `palette`, and hears of a choice (`chooseTime`).
  constructor(owner, slots) {
    this.owner = owner;
    this.slots = slots;
    this.canvas = byId("strip");
    this.range = this.activity = null;

    new ResizeObserver(() => this.draw()).observe(byId("time"));
    byId("all-time").addEventListener("click", () => owner.chooseTime(""));
    this.listenToPointer();
    this.listenToKeys();
  }

  listenToPointer() {
    const { canvas } = this;
    let anchor = null;
    const slotUnder = ({ clientX }) => {
      const { left, width } = canvas.getBoundingClientRect();
      return this.slotAt(this.slots.start + (clientX - left) / width * (this.slots.end - this.slots.start));
    };
    const follow = event => {
      const slot = slotUnder(event);
      byId("level").textContent = this.levelText(slot);
      if (anchor !== null) this.preview({ first: Math.min(anchor, slot), end: Math.max(anchor, slot) + 1 });
    };
    canvas.addEventListener("pointerdown", event => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      anchor = slotUnder(event);
      follow(event);
    });
    canvas.addEventListener("pointermove", follow);
    canvas.addEventListener("pointerleave", () => this.writeCaption());
    canvas.addEventListener("lostpointercapture", () => {
      anchor = null;
      this.owner.chooseTime(this.textOf(this.range));
    });
  }

  // A key that is held down only moves the range. The graph follows when it is let go.
  listenToKeys() {
    const { count } = this.slots;
    let moved = false;
    const change = (step, resizes) => {
      const { first, end } = this.range ?? { first: 0, end: 1 };
      const shift = this.range || step > 1 ? Math.max(-first, Math.min(step, count - end)) : 0;
      moved = true;
      this.preview(resizes ? { first, end: Math.max(first + 1, Math.min(end + step, count)) }
                           : { first: first + shift, end: end + shift });
    };
    const steps = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -count, End: count };
    const actions = Object.entries(steps).map(([key, step]) => [key, event => change(step, event.shiftKey)]);
    onKeys(this.canvas, { ...Object.fromEntries(actions), Escape: () => this.range ? this.owner.chooseTime("") : false });
    this.canvas.addEventListener("keyup", () => {
      if (moved) this.owner.chooseTime(this.textOf(this.range), "time keys");
      moved = false;
    });
  }

  startOf(slot) { return Math.min(this.slots.start + slot * this.slots.width, this.slots.end); }

  slotAt(time) {
    const { start, width, count } = this.slots;
    return Math.max(0, Math.min(count - 1, Math.floor((time - start) / width)));
  }

  // Seconds from the recording's start, such as `2,3.5`. Empty for all the time.
  textOf(range) {
    if (!range || range.end - range.first === this.slots.count) return "";
    return `${secondsText(this.startOf(range.first))},${secondsText(this.startOf(range.end))}`;
  }

  rangeOf(text) {
    const [start, end] = text.split(",").map(seconds => Math.round(seconds * 1e9));
    const overlaps = start < end && start < this.slots.end && end > this.slots.start;
    return overlaps ? { first: this.slotAt(start), end: this.slotAt(end - 1) + 1 } : null;
  }

  // `activity` has `busy`, `waiting` and `matched` by slot, and `isTime` if those
  // are nanoseconds. Without it, the strip is hidden.
  show(activity, range) {
    byId("time").hidden = !activity;
    this.activity = activity;
    this.preview(range);
  }

  preview(range) {
    this.range = range;
    this.draw();
  }

  // Per nanosecond. A sliver of a last slot would make a spike of one sample.
  levelOf(costs, slot) {
    return costs[slot] / Math.max(this.startOf(slot + 1) - this.startOf(slot), this.slots.width / 2);
  }

  levelText(slot) {
    const { busy, waiting, isTime } = this.activity;
    const [running, waited] = [busy, waiting].map(costs => this.levelOf(costs, slot));
    const level = isTime ? `${running.toFixed(2)} CPUs busy` : `${grouped.format(running * 1e9)} a second`;
    return `+${secondsText(this.startOf(slot))} s: ${level}${waited ? `, ${waited.toFixed(2)} threads waiting` : ""}`;
  }

  writeCaption() {
    const text = this.textOf(this.range);
    const levels = this.activity.busy.map((_, slot) => this.levelOf(this.activity.busy, slot));
    byId("chosen-time").textContent = text ? `Showing --time +${text.replace(",", ",+")}`
                                           : "Drag to choose a time, or use the arrow keys and Shift";
    byId("all-time").hidden = !text;
    byId("level").textContent = `Busiest at ${this.levelText(levels.indexOf(Math.max(...levels)))}`;
  }

  draw() {
    if (!this.activity) return;
    const { slots, range, owner: { palette } } = this;
    const { busy, waiting, matched } = this.activity;
    const width = byId("time").clientWidth;
    const context = resizeCanvas(this.canvas, width, BAR_HEIGHT + AXIS_HEIGHT);
    const xOf = time => Math.round((time - slots.start) / (slots.end - slots.start) * width);
    const all = busy.map((cost, slot) => cost + waiting[slot]);
    const highest = Math.max(...all.map((_, slot) => this.levelOf(all, slot)));
    for (let slot = 0; slot < slots.count; slot++) {
      const left = xOf(this.startOf(slot)), right = xOf(this.startOf(slot + 1));
      for (const [costs, tone] of [[all, "wait"], [busy, "user"], [matched, "match"]]) {
        const height = costs[slot] && Math.ceil(BAR_HEIGHT * this.levelOf(costs, slot) / highest);
        context.fillStyle = palette.tone(tone);
        context.fillRect(left, BAR_HEIGHT - height, Math.max(1, right - left), height);
      }
    }
    this.drawAxis(context, xOf, width);
    if (range) this.drawRange(context, xOf(this.startOf(range.first)), xOf(this.startOf(range.end)), width);
    this.writeCaption();
  }

  drawRange(context, left, right, width) {
    context.strokeStyle = this.owner.palette.accent;
    context.strokeRect(left + 0.5, 0.5, Math.max(1, right - left - 1), BAR_HEIGHT - 1);
    context.globalAlpha = 0.6;
    context.fillStyle = this.owner.palette.page;
    context.fillRect(0, 0, left, BAR_HEIGHT);
    context.fillRect(right, 0, width - right, BAR_HEIGHT);
  }

  drawAxis(context, xOf, width) {
    const { start, end } = this.slots;
    const least = Math.max(1, (end - start) * TICK_SPACING / Math.max(width, 1));
    const power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].find(factor => factor * power >= least) * power;
    context.fillStyle = this.owner.palette.line;
    context.fillRect(0, BAR_HEIGHT, width, 1);
    context.fillStyle = this.owner.palette.faint;
    context.font = "11px system-ui, sans-serif";
    for (let tick = Math.ceil(start / step); tick * step < end; tick++) {
      const x = xOf(tick * step), label = `+${secondsText(tick * step)} s`;
      context.fillRect(x, BAR_HEIGHT, 1, 4);
      if (x + context.measureText(label).width + 3 < width) context.fillText(label, x + 3, BAR_HEIGHT + 9);
    }
  }
}
