// A card for each column, and in it a button for each value. Users' text is never read as markup.

const MANY_COLUMNS = 12;
const SEARCHED_VALUES = 64;
const FOLDS_PAST = 10;
const MOST_CARDS = 1000;

const shown = (parent) => [...parent.querySelectorAll("button:not([hidden])")];

class BarsPane {
  // `pick` hears of a click on a value. It is null where no page answers.
  constructor(pick) {
    this.pick = pick;
    this.search = make("input", { type: "search", placeholder: "Find", ariaLabel: "Find a variable" });
    this.order = make("select", { ariaLabel: "Order" }, new Option("In order"), new Option("Most changed first"));
    this.search.oninput = this.order.onchange = () => this.paint();
    this.opened = new Set();
    this.key = make("span.key");
    this.tools = make("div.tools", {}, this.search, this.order);
    this.cards = make("div.cards", { onkeydown: (event) => this.move(event) });
    this.cards.addEventListener("focusin", (event) => this.stopAt(event.target));
    this.more = make("p.note");
    this.scroller = make("div.scroller", {}, this.cards, this.more);
    const title = make("header", {}, make("h3", {}, "Probability of each value"), this.key, this.tools);
    this.element = make("section.pane.values", {}, title, this.scroller);
  }

  show(columns, clicks, moved) {
    const names = JSON.stringify(columns.map(([name, bars]) => [name, bars.map(([label]) => label)]));
    if (names !== this.names) this.made = new Map();
    Object.assign(this, { columns, clicks, moved, names });
    const many = columns.length > MANY_COLUMNS;
    const values = columns.reduce((sum, [, bars]) => sum + bars.length, 0);
    this.cards.classList.toggle("dense", many && values === 2 * columns.length);
    this.cards.classList.toggle("long", values > SEARCHED_VALUES);
    this.cards.classList.toggle("roomy", values <= 16);
    const longest = columns.reduce((most, [name]) => Math.max(most, name.length), 0);
    this.cards.style.setProperty("--name", `${Math.min(0.65 * longest + 0.6, 14)}em`);
    this.tools.hidden = values <= SEARCHED_VALUES;
    this.key.textContent = moved ? "without the evidence" : "";
    this.paint();
  }

  paint() {
    const wanted = this.tools.hidden ? "" : this.search.value.trim().toLowerCase();
    const has = (words) => words.toLowerCase().includes(wanted);
    const change = ([, bars]) => Math.max(...bars.map(([, , , chance, , , prior]) => Math.abs(chance - prior)));
    const found = this.columns.filter(([name, bars]) => has(name) || bars.some(([label]) => has(label)));
    if (this.order.selectedIndex) found.sort((one, other) => change(other) - change(one));
    const cards = found.slice(0, MOST_CARDS).map(([name, bars]) => this.card(name, bars, wanted && !has(name) && has));
    if (cards.length !== this.cards.children.length || cards.some((card, at) => card !== this.cards.children[at])) {
      const focused = this.cards.getRootNode().activeElement;
      this.cards.replaceChildren(...cards);
      if (this.cards.contains(focused)) focused.focus({ preventScroll: true });
    }
    if (!this.stop?.isConnected || this.stop.hidden) this.stopAt(shown(this.cards)[0]);
    const rest = found.length - cards.length;
    this.more.textContent = rest ? `${rest.toLocaleString("en")} more: find them by name.` : cards.length ? "" : "Nothing has that name.";
  }

  // With `sought`, a folded card shows the values that pass it.
  card(name, bars, sought) {
    if (!this.made.has(name)) {
      const buttons = bars.map(([label]) => {
        const button = make("button.value", { tabIndex: -1, title: label }, make("i"), make("span", {}, label), make("b"));
        button.onclick = () => this.pick?.(button.variable, button.truth);
        return button;
      });
      const fold = bars.length > FOLDS_PAST && make("button.value.fold", { tabIndex: -1 }, make("i"), make("span"));
      if (fold) fold.onclick = () => {
        if (!this.opened.delete(name)) this.opened.add(name);
        this.paint();
      };
      this.made.set(name, make("div.column", { role: "group", ariaLabel: name }, make("h4", { title: name }, name), ...buttons, fold));
    }
    const card = this.made.get(name);
    const picked = bars.map(([, variable, truth]) => this.clicks.get(variable) === truth);
    bars.forEach(([, variable, truth, chance, figure, impossible, prior], at) => {
      // Beside an observed value the others are only not observed: a click takes one of them instead.
      const refused = bars.length > 2 && this.clicks.get(variable) === 0;
      const look = picked[at] ? "picked" : picked.includes(true) || refused ? "other" : impossible ? "impossible" : "";
      const button = card.children[at + 1];
      const state = [variable, truth, chance, figure, look, prior, this.moved].join();
      if (state === button.state) return;
      Object.assign(button, { variable, truth, state, ariaPressed: picked[at], ariaDisabled: look === "impossible" || !this.pick });
      button.dataset.look = look;
      button.firstChild.style.transform = `scaleX(${{ picked: 1, other: 0 }[look] ?? chance})`;
      button.style.setProperty("--prior", this.moved && look !== "impossible" ? prior : -1);
      button.lastChild.textContent = { picked: "given", other: "", impossible: "impossible" }[look] ?? figure;
    });
    if (bars.length > FOLDS_PAST) this.fold(card, this.opened.has(name), bars, sought);
    return card;
  }

  // Of many values, a card shows the five usual ones, and any that is observed or has become likely.
  fold(card, opened, bars, sought) {
    const usual = bars.toSorted((one, other) => other[6] - one[6]).slice(0, 5);
    const hidden = bars.filter((bar, at) => {
      const [label, variable, , chance] = bar;
      const telling = sought ? sought(label) : usual.includes(bar) || this.clicks.has(variable) || chance > 0.15;
      return (card.children[at + 1].hidden = !(opened || telling));
    });
    const [fill, words] = card.lastChild.children;
    fill.style.transform = `scaleX(${hidden.reduce((sum, [, , , chance]) => sum + chance, 0)})`;
    words.textContent = opened ? "fewer" : `${hidden.length} more`;
    card.lastChild.ariaExpanded = opened;
  }

  // A thousand values make one stop for the Tab key, and the arrows move among them.
  stopAt(button) {
    if (this.stop) this.stop.tabIndex = -1;
    if ((this.stop = button)) button.tabIndex = 0;
  }

  move(event) {
    const [buttons, card] = [shown(this.cards), event.target.parentNode];
    const along = (way) => buttons[buttons.indexOf(event.target) + way];
    const beside = (way) => {
      const others = shown((way < 0 ? card.previousSibling : card.nextSibling) ?? card);
      return others[shown(card).indexOf(event.target)] ?? others.at(-1);
    };
    const [across, down] = this.cards.classList.contains("dense") ? [along, beside] : [beside, along];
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
