// The reader's choices live in the address, after its `#`, and nowhere else. So a
// link or a reload restores the view, and Back undoes a step. Each is a string,
// and the empty one is the default.

const CHOICES = ["event", "thread", "side", "self", "direction", "time", "zoom", "search", "function"];

class Address {
  // `onChange` hears of every change, whoever made it.
  constructor(onChange) {
    this.onChange = onChange;
    this.read();
    addEventListener("popstate", () => {
      this.read();
      onChange();
    });
  }

  read() {
    const given = new URLSearchParams(location.hash.slice(1));
    this.choices = Object.fromEntries(CHOICES.map(name => [name, given.get(name) ?? ""]));
    this.lastRun = null;
  }

  // Changes in a row with the same `run`, such as the letters of a search, are
  // one step.
  change(changes, run = null) {
    if (Object.entries(changes).every(([name, value]) => this.choices[name] === value)) return;
    this.choices = { ...this.choices, ...changes };
    const text = new URLSearchParams(Object.entries(this.choices).filter(([, value]) => value));
    const address = `${location.href.split("#")[0]}#${text.toString().replaceAll("%2C", ",")}`;
    this.onChange();
    history[run && run === this.lastRun ? "replaceState" : "pushState"](null, "", address);
    this.lastRun = run;
  }
}
