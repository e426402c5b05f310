// The pane "Probability of each value": a card for each column, a key to the marks, and a search box.

const MANY_COLUMNS = 12;
const MANY_BARS = 64;
const MOST_CARDS = 1000;

const visibleButtons = (parent) => [...parent.querySelectorAll("button:not([hidden])")];

class BarsPane {
  // `actions` has the panel's `pick` and `pickRange`. It is null in an exported page.
  constructor(actions) {
    this.actions = actions;
    this.search = make("input", { type: "search", placeholder: "Find", ariaLabel: "Find a variable" });
    this.order = make("select", { ariaLabel: "Order" }, new Option("In order"), new Option("Most changed first"));
    this.search.oninput = this.order.onchange = () => this.paint();
    this.keys = {
      table: make("span.key.of-table", {}, "in the table"),
      prior: make("span.key.of-prior", {}, "without the evidence"),
      guess: make("span.key.of-guess", {}, "a guess"),
    };
    this.tools = make("div.tools", {}, this.search, this.order);
    this.cards = make("div.cards", { onkeydown: (event) => this.moveFocus(event) });
    this.cards.addEventListener("focusin", (event) => this.setTabStop(event.target));
    this.footnote = make("p.note");
    const header = make("header", {}, make("h3", {}, "Probability of each value"), ...Object.values(this.keys), this.tools);
    this.element = make("section.pane.values", {}, header, make("div.scroller", {}, this.cards, this.footnote));
  }

  // `showsPrior` is true if there is evidence, and each bar should then mark its probability without the evidence.
  show(columns, clicks, showsPrior) {
    const layout = JSON.stringify(columns.map(({ name, bars, histogram }) => [name, histogram, bars.map(({ label }) => label)]));
    if (layout !== this.layout) this.cardsByName = new Map();
    Object.assign(this, { columns, clicks, showsPrior, layout });
    // A histogram takes about as much room as three bars.
    const size = columns.reduce((sum, { bars, histogram }) => sum + (histogram ? 3 : bars.length), 0);
    const isDense = columns.length > MANY_COLUMNS && columns.every(({ bars }) => bars.length === 2);
    this.cards.classList.toggle("dense", isDense);
    this.cards.classList.toggle("long", size > MANY_BARS);
    this.cards.classList.toggle("roomy", size <= 16);
    this.cards.classList.toggle("medium", !isDense && size > 16 && size <= 36);
    const longest = columns.reduce((most, { name }) => Math.max(most, name.length), 0);
    this.cards.style.setProperty("--name", `${Math.min(0.65 * longest + 0.6, 14)}em`);
    this.tools.hidden = size <= MANY_BARS;
    const hasGuess = columns.some(({ isGuess }) => isGuess);
    const hasTable = hasGuess || columns.some(({ rowsWithValue }) => rowsWithValue);
    this.keys.table.hidden = this.keys.guess.hidden = !hasTable;
    this.keys.prior.classList.toggle("unused", !showsPrior);
    this.keys.guess.classList.toggle("unused", !hasGuess);
    this.paint();
  }

  paint() {
    const sought = this.tools.hidden ? "" : this.search.value.trim().toLowerCase();
    const isSought = (words) => words.toLowerCase().includes(sought);
    const change = ({ bars }) => bars.reduce((sum, { probability, prior }) => sum + Math.abs(probability - prior), 0);
    const found = this.columns.filter(({ name, bars }) => isSought(name) || bars.some(({ label }) => isSought(label)));
    if (this.order.selectedIndex) found.sort((one, other) => change(other) - change(one));
    const cards = found.slice(0, MOST_CARDS).map((column) => {
      const card = this.card(column);
      card.show(column, this.clicks, this.showsPrior, isSought(column.name) ? null : isSought);
      return card.element;
    });
    if (cards.length !== this.cards.children.length || cards.some((card, at) => card !== this.cards.children[at])) {
      const focused = this.cards.getRootNode().activeElement;
      this.cards.replaceChildren(...cards);
      if (this.cards.contains(focused)) focused.focus({ preventScroll: true });
    }
    if (!this.tabStop?.isConnected || this.tabStop.hidden) this.setTabStop(visibleButtons(this.cards)[0]);
    this.footnote.textContent = this.footnoteText(found, cards.length);
  }

  footnoteText(found, shownCount) {
    if (!found.length) return "No variable or value has that name.";
    if (found.length > shownCount) return `${countText(found.length - shownCount)} more variables are not shown. Find them by name.`;
    return this.actions && found.some(({ histogram }) => histogram) ? "Drag across a histogram to observe a range of numbers." : "";
  }

  card(column) {
    if (!this.cardsByName.has(column.name)) {
      this.cardsByName.set(column.name, new (column.histogram ? HistogramCard : BarsCard)(column, this.actions));
    }
    return this.cardsByName.get(column.name);
  }

  // The Tab key stops at only one of the values, and the arrow keys move among them.
  setTabStop(button) {
    if (this.tabStop) this.tabStop.tabIndex = -1;
    this.tabStop = button;
    if (button) button.tabIndex = 0;
  }

  moveFocus(event) {
    const [buttons, card] = [visibleButtons(this.cards), event.target.closest(".column")];
    const nextButton = (step) => buttons[buttons.indexOf(event.target) + step];
    const inNextCard = (step) => {
      const others = visibleButtons((step < 0 ? card.previousSibling : card.nextSibling) ?? card);
      return others[visibleButtons(card).indexOf(event.target)] ?? others.at(-1);
    };
    const runsAcross = card.matches(".dense .column, .histogram");
    const [across, down] = runsAcross ? [nextButton, inNextCard] : [inNextCard, nextButton];
    const moves = {
      ArrowLeft: () => across(-1),
      ArrowRight: () => across(1),
      ArrowUp: () => down(-1),
      ArrowDown: () => down(1),
      Home: () => buttons[0],
      End: () => buttons.at(-1),
    };
    if (!moves[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    moves[event.key]()?.focus();
  }
}
