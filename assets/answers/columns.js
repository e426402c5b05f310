// The card of one column: its name, and a bar for each value. Users' text is never read as markup.

const MOST_UNFOLDED_VALUES = 10;

// Python sends its named tuples as arrays, which are half the size of objects. This names their fields again.
function namedColumn([name, values, expected, histogram, isGuess]) {
  const rowsWithValue = values.reduce((sum, value) => sum + value.at(-1), 0);
  const bars = values.map(([label, variable, truth, probability, figure, impossible, prior, rows]) => (
    { label, variable, truth, probability, figure, impossible, prior, rows, frequency: rowsWithValue ? rows / rowsWithValue : null }
  ));
  return { name, bars, expected, isGuess, rowsWithValue, histogram: histogram && { widths: histogram[0], ticks: histogram[1] } };
}

const countText = (rows) => rows.toLocaleString("en", { maximumFractionDigits: 2 });

// The figures behind a bar, for its tooltip and for screen readers.
function barDescription(column, bar, showsPrior) {
  const sentences = [`The model gives ${column.name} ${bar.label} the probability ${bar.figure}.`];
  if (showsPrior) sentences.push(`Without the evidence it gives ${bar.prior.toFixed(3)}.`);
  if (bar.frequency !== null) {
    sentences.push(`The table has ${bar.frequency.toFixed(3)}: ${countText(bar.rows)} of ${countText(column.rowsWithValue)}.`);
  }
  if (column.isGuess) sentences.push("The table has too few matching rows to check the model.");
  return sentences.join("\n");
}

// How each bar looks: "picked" if it is observed, "other" if a click has excluded it, "impossible", or "".
function barLooks({ bars }, clicks) {
  const picked = bars.map(({ variable, truth }) => clicks.get(variable) === truth);
  const anyPicked = picked.includes(true);
  return bars.map(({ variable, impossible }, at) => {
    if (picked[at]) return "picked";
    if (anyPicked || (bars.length > 2 && clicks.get(variable) === 0)) return "other";
    return impossible ? "impossible" : "";
  });
}

// What a card of bars and a histogram share.
class ColumnCard {
  // `actions` has the panel's `pick` and `pickRange`. It is null in an exported page, where nothing can be clicked.
  constructor({ name }, actions) {
    this.actions = actions;
    this.expected = make("small.expected", { title: "The expected value: the mean of this column under the model" });
    const heading = make("h4", { title: name }, make("span", {}, name), this.expected);
    this.element = make("div.column", { role: "group", ariaLabel: name }, heading);
  }

  // Updates the heading and the buttons' states. `paintBar` draws each bar that has changed.
  paint(column, clicks, showsPrior, paintBar) {
    this.column = column;
    this.looks = barLooks(column, clicks);
    const isObserved = this.looks.includes("picked");
    this.element.classList.toggle("guess", column.isGuess && !isObserved);
    const expected = column.expected && !isObserved ? `expected ${column.expected}` : "";
    if (this.expected.textContent !== expected) this.expected.textContent = expected;
    column.bars.forEach((bar, at) => {
      const [button, look] = [this.buttons[at], this.looks[at]];
      const state = [...Object.values(bar), look, showsPrior, column.isGuess, this.scale].join();
      if (state === button.state) return;
      Object.assign(button, { state, ariaPressed: look === "picked", ariaDisabled: look === "impossible" || !this.actions });
      button.title = look ? bar.label : barDescription(column, bar, showsPrior);
      button.dataset.look = look;
      // A row that breaks the formula can have an impossible value, and the mark should show that.
      const isMarked = bar.frequency !== null && (!look || (look === "impossible" && bar.rows > 0));
      button.classList.toggle("marked", isMarked);
      paintBar(button, bar, look);
    });
  }
}

class BarsCard extends ColumnCard {
  constructor(column, actions) {
    super(column, actions);
    this.buttons = column.bars.map(({ label }, at) => {
      const onclick = () => this.actions?.pick(this.column.bars[at].variable, this.column.bars[at].truth);
      return make("button.value", { tabIndex: -1, onclick }, make("i"), make("span", {}, label), make("b"));
    });
    this.element.append(...this.buttons);
    if (this.buttons.length <= MOST_UNFOLDED_VALUES) return;
    const onclick = () => {
      this.isUnfolded = !this.isUnfolded;
      this.fold();
    };
    this.foldButton = make("button.value.fold", { tabIndex: -1, onclick }, make("i"), make("span"));
    this.element.append(this.foldButton);
  }

  // If `isSought` is given, a folded card shows just the values whose labels pass that test.
  show(column, clicks, showsPrior, isSought) {
    Object.assign(this, { clicks, isSought });
    this.paint(column, clicks, showsPrior, (button, bar, look) => {
      button.firstChild.style.setProperty("--length", { picked: 1, other: 0 }[look] ?? bar.probability);
      button.style.setProperty("--prior", showsPrior && look !== "impossible" ? bar.prior : -1);
      button.style.setProperty("--frequency", bar.frequency);
      button.lastChild.textContent = { picked: "given", other: "", impossible: "impossible" }[look] ?? bar.figure;
    });
    if (this.foldButton) this.fold();
  }

  // A folded card shows the five usual values, and any value that is observed or has become likely.
  fold() {
    const { bars } = this.column;
    const usual = bars.toSorted((one, other) => other.prior - one.prior).slice(0, 5);
    const isNotable = (bar) => usual.includes(bar) || this.clicks.has(bar.variable) || bar.probability > 0.15;
    const hidden = this.isUnfolded ? [] : bars.filter((bar) => !(this.isSought ? this.isSought(bar.label) : isNotable(bar)));
    bars.forEach((bar, at) => (this.buttons[at].hidden = hidden.includes(bar)));
    const [fill, words] = this.foldButton.children;
    fill.style.setProperty("--length", hidden.reduce((sum, bar) => sum + bar.probability, 0));
    words.textContent = this.isUnfolded ? "fewer values" : `${hidden.length} more values`;
    this.foldButton.ariaExpanded = Boolean(this.isUnfolded);
  }
}
