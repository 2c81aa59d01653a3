// The sortable table of functions.

const ROWS_AT_A_TIME = 100;

// A column has a heading, a className, the `value` of a function that it sorts
// by, and `fill`, which puts a function into a cell. That is given a way to
// shorten text to the column's width.
class FunctionTable {
  constructor(onPick) {
    this.onPick = onPick;
    this.sortedBy = 0;
    this.descending = true;
    this.picked = null;
    this.ruler = element("canvas").getContext("2d");
    byId("more").addEventListener("click", () => this.addRows());
    new ResizeObserver(() => this.fillRows()).observe(byId("functions"));
    this.listenToKeys(byId("rows"));
  }

  // One row at a time can be reached with Tab, and the arrows go from there.
  listenToKeys(rows) {
    const go = step => ({ target }) => {
      const next = Math.max(0, Math.min(target.sectionRowIndex + step, this.functions.length - 1));
      if (next >= rows.childElementCount) this.addRows();
      rows.children[next].focus();
    };
    const pick = ({ target }) => this.onPick(this.functions[target.sectionRowIndex]);
    onKeys(rows, { ArrowUp: go(-1), ArrowDown: go(1), PageUp: go(-10), PageDown: go(10), Home: go(-Infinity),
                   Enter: pick, " ": pick });
    rows.addEventListener("focusin", ({ target }) => {
      rows.querySelector("[tabindex='0']").tabIndex = -1;
      target.tabIndex = 0;
    });
    rows.addEventListener("click", ({ target }) => pick({ target: target.closest("tr") }));
  }

  show(columns, functions) {
    const { value } = columns[this.sortedBy];
    const sign = this.descending ? -1 : 1;
    this.columns = columns;
    this.functions = functions.sort((a, b) => {
      const first = value(a), second = value(b);
      return first === second ? a.index - b.index : first < second ? -sign : sign;
    });
    byId("headings").replaceChildren(...columns.map((column, index) => this.heading(column, index)));
    byId("rows").replaceChildren();
    byId("functions").scrollTop = 0;
    this.addRows();
    this.revealPicked();
  }

  revealPicked() {
    const at = this.functions.indexOf(this.picked);
    while (byId("rows").childElementCount <= at) this.addRows();
    byId("rows").children[at]?.scrollIntoView({ block: "nearest" });
  }

  heading({ heading, className }, index) {
    const cell = element("th", className, element("button", "", heading));
    if (index === this.sortedBy) cell.setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    cell.addEventListener("click", () => {
      this.descending = index === this.sortedBy ? !this.descending : className.startsWith("number");
      this.sortedBy = index;
      this.show(this.columns, this.functions);
      byId("headings").children[index].firstChild.focus();
    });
    return cell;
  }

  addRows() {
    const rows = byId("rows");
    const shown = rows.childElementCount;
    for (let i = shown; i < Math.min(shown + ROWS_AT_A_TIME, this.functions.length); i++)
      rows.appendChild(element("tr")).tabIndex = i ? -1 : 0;
    this.fillRows(shown);
    const left = this.functions.length - rows.childElementCount;
    byId("more").hidden = !left;
    byId("more").textContent = `Show more (${grouped.format(left)} left)`;
  }

  // The rows themselves stay, and so the reader keeps the place.
  fillRows(first = 0) {
    const widths = [...byId("headings").children].map(heading => heading.clientWidth);
    this.ruler.font = "13px system-ui, sans-serif";
    [...byId("rows").children].slice(first).forEach((row, i) => {
      row.replaceChildren(...this.columns.map(({ className, fill }, column) => {
        const cell = element("td", className);
        fill(cell, this.functions[first + i], (text, taken) => shorten(text, widths[column] - taken, this.ruler));
        return cell;
      }));
    });
    this.mark(this.picked);
  }

  mark(func) {
    this.picked = func;
    [...byId("rows").children].forEach((row, i) => row.setAttribute("aria-selected", this.functions[i] === func));
  }
}

function shareColumn(heading, costs, whole, text = cost => percent(cost, whole), className = "number") {
  return {
    heading,
    className,
    value: func => costs[func.index],
    fill(cell, func) {
      cell.textContent = text(costs[func.index]);
      cell.style.setProperty("--share", percent(costs[func.index], whole));
    },
  };
}

// Sorts by the size of the change, so that a small function that doubled does not
// lead, and a large one that is gone does.
function changeColumn(heading, baseline, candidate, text) {
  const gain = func => candidate[func.index] - baseline[func.index];
  return {
    heading,
    className: "number change",
    value: func => Math.abs(gain(func)),
    fill(cell, func) {
      cell.append((gain(func) > 0 ? "+" : gain(func) < 0 ? "-" : "") + text(Math.abs(gain(func))));
      if (!gain(func)) return;
      cell.append(element("span", "detail", ` (${changeText(baseline[func.index], candidate[func.index])})`));
      cell.classList.add(gain(func) > 0 ? "slower" : "faster");
    },
  };
}

// `rowOf` gives a function's name, and the mark that follows it.
function nameColumns(colourOf, rowOf) {
  // In pixels: a cell's padding and swatch, and a character of the mark.
  const around = 42, character = 6;
  return [{
    heading: "Function",
    className: "",
    value: func => func.name,
    fill(cell, func, fit) {
      const { name, mark } = rowOf(func);
      cell.title = func.name;
      cell.append(swatch(colourOf(func)), fit(name, around + character * mark.length), element("span", "faint", mark));
    },
  }, {
    heading: "Object",
    className: "object",
    value: func => func.object,
    fill(cell, func) { cell.textContent = func.object; },
  }];
}
