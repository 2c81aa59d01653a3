// The sortable table of functions.

const ROWS_AT_A_TIME = 100;

// A column has a heading, a className, the `value` of a function that it sorts
// by, and `fill`, which puts a function into a cell.
class FunctionTable {
  constructor(onPick) {
    this.onPick = onPick;
    this.sortedBy = 0;
    this.descending = true;
    byId("more").addEventListener("click", () => this.addRows());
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
  }

  heading({ heading, className }, index) {
    const cell = element("th", className, element("button", "", heading));
    if (index === this.sortedBy) cell.ariaSort = this.descending ? "descending" : "ascending";
    cell.addEventListener("click", () => {
      this.descending = index === this.sortedBy ? !this.descending : className === "number";
      this.sortedBy = index;
      this.show(this.columns, this.functions);
      byId("headings").children[index].firstChild.focus();
    });
    return cell;
  }

  addRows() {
    const rows = byId("rows");
    const shown = rows.childElementCount;
    for (const func of this.functions.slice(shown, shown + ROWS_AT_A_TIME)) {
      const row = rows.appendChild(element("tr"));
      for (const { className, fill } of this.columns) fill(row.appendChild(element("td", className)), func);
      row.addEventListener("click", () => this.onPick(func));
    }
    const left = this.functions.length - rows.childElementCount;
    byId("more").hidden = !left;
    byId("more").textContent = `Show more (${grouped.format(left)} left)`;
  }
}

function shareColumn(heading, costs, whole) {
  return {
    heading,
    className: "number",
    value: func => costs[func.index],
    fill(cell, func) {
      cell.textContent = percent(costs[func.index], whole);
      cell.style.setProperty("--share", cell.textContent);
    },
  };
}

// Sorts by the cost gained, so that a small function that doubled does not lead.
function changeColumn(heading, baseline, candidate) {
  const gain = func => candidate[func.index] - baseline[func.index];
  return {
    heading,
    className: "number",
    value: gain,
    fill(cell, func) {
      cell.textContent = changeText(baseline[func.index], candidate[func.index]);
      if (gain(func)) cell.classList.add(gain(func) > 0 ? "slower" : "faster");
    },
  };
}

function nameColumns(colourOf) {
  return [{
    heading: "Function",
    className: "",
    value: func => func.name,
    fill(cell, func) {
      cell.title = func.name;
      cell.append(swatch(colourOf(func)), func.name);
      if (func.alwaysInlined) cell.append(element("span", "faint", " (inlined)"));
    },
  }, {
    heading: "Object",
    className: "object",
    value: func => func.object,
    fill(cell, func) { cell.textContent = func.object; },
  }];
}
