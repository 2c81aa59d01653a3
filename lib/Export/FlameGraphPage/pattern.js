// Regular expressions that take time in proportion to the text. The browser's own
// backtrack, so `(.*::)*sort$` would take hours on one long C++ name.
//
// A pattern becomes a graph of states (Thompson's construction), and all the ways
// through it are followed at once. Each set of states remembers where a character
// led from it, so most characters cost one look-up. Russ Cox explains the method
// in "Regular Expression Matching Can Be Simple And Fast".

const PATTERN_TOKEN = /\\x[\da-f]{2}|\\u[\da-f]{4}|\\[^]|\[(?:\\[^]|[^\]\\])*\]|\(\?(?:<?[=!]|:|<\w+>)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|[^]/gi;
const MOST_STATES = 500;
const MOST_REMEMBERED_SETS = 10000;

const isInWord = character => /\w/.test(character);
// By the characters around a place, which are empty at the ends of the text.
const ASSERTIONS = new Map([
  ["^", before => !before],
  ["$", (_, after) => !after],
  ["\\b", (before, after) => isInWord(before) !== isInWord(after)],
  ["\\B", (before, after) => isInWord(before) === isInWord(after)],
]);

// Each rule returns a function that, given the state to go on to, makes its own
// states and returns the first. A state has `next`, and it may `take` a character
// or need an assertion to `hold`.
class PatternParser {
  constructor(source) {
    this.tokens = source.match(PATTERN_TOKEN).reverse();
    this.size = 0;
  }

  state(members) {
    if (++this.size > MOST_STATES) throw new SyntaxError("it is too large");
    return { id: this.size, ...members };
  }

  alternatives() {
    const choices = [this.sequence()];
    while (this.tokens.at(-1) === "|" && this.tokens.pop()) choices.push(this.sequence());
    return next => this.state({ next: choices.map(make => make(next)) });
  }

  sequence() {
    const parts = [];
    while (![undefined, "|", ")"].includes(this.tokens.at(-1))) parts.push(this.repeated(this.atom()));
    return next => parts.reduceRight((rest, make) => make(rest), next);
  }

  repeated(make) {
    const bounds = /^(?:[*+?]|\{(\d+)(,?)(\d*)\})/.exec(this.tokens.at(-1) ?? "");
    if (!bounds) return make;
    this.tokens.pop();
    const [sign, least, comma, most] = bounds;
    const [fewest, greatest] = { "*": [0, Infinity], "+": [1, Infinity], "?": [0, 1] }[sign] ??
      [Number(least), comma ? Number(most || Infinity) : Number(least)];
    return next => {
      let first = this.state({ next: [next] });
      if (greatest === Infinity) first.next.push(make(first));
      else for (let i = fewest; i < greatest; i++) first = this.state({ next: [make(first), next] });
      for (let i = 0; i < fewest; i++) first = make(first);
      return first;
    };
  }

  atom() {
    const token = this.tokens.pop();
    if (/^(\(\?<?[=!]|\\[1-9k])$/.test(token)) throw new SyntaxError(`${token} is not supported`);
    if (token.startsWith("(")) {
      const inner = this.alternatives();
      this.tokens.pop();
      return inner;
    }
    const test = ASSERTIONS.has(token) ? { hold: ASSERTIONS.get(token) } : { take: new RegExp(token, "i") };
    return next => this.state({ ...test, next: [next] });
  }
}

// Matches in either case. The constructor throws a SyntaxError for a bad one.
class Pattern {
  constructor(source) {
    // The browser finds the mistakes, and has the words for them.
    new RegExp(source);
    this.matched = { id: 0, next: [] };
    this.first = new PatternParser(source).alternatives()(this.matched);
    this.sets = new Map();
  }

  // `before` stands for the last character, as far as assertions can tell.
  setOf(states, before) {
    const key = `${before}|${states.map(state => state.id).sort()}`;
    if (this.sets.size > MOST_REMEMBERED_SETS) this.sets.clear();
    if (!this.sets.has(key)) this.sets.set(key, { states, before, steps: new Map() });
    return this.sets.get(key);
  }

  // The set after a character, or `matched`. A match may begin anywhere.
  step({ states, before }, character) {
    const reached = new Set([this.first, ...states]), taken = new Set();
    for (const { take, hold, next } of reached)
      if (take ? take.test(character) : !hold || hold(before, character))
        for (const state of next) (take ? taken : reached).add(state);
    return reached.has(this.matched) ? this.matched : this.setOf([...taken], isInWord(character) ? "a" : " ");
  }

  test(text) {
    let set = this.setOf([], "");
    for (let i = 0; i <= text.length && set !== this.matched; i++) {
      const character = text.charAt(i);
      if (!set.steps.has(character)) set.steps.set(character, this.step(set, character));
      set = set.steps.get(character);
    }
    return set === this.matched;
  }
}
