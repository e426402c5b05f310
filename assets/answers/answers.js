// The Answers view: the evidence, the example's picture, the bars and the most probable worlds.
// Python computes every probability (walkthroughs/query/answers.py). This script draws them and reports clicks.

const WORLD_COUNTS = [5, 10, 20, 50];
const POLL_MILLISECONDS = 200;
const PATIENCE_MILLISECONDS = 3000;

// Each conjunct is a span of its own, so that lines break between conjuncts and not inside them.
const conjuncts = (words) => words.split(/(?<= ∧|,) /).flatMap((part) => [make("span", {}, part), " "]);

class AnswersPanel {
  // `send` tells the page what the user has chosen. It is null in an exported page.
  constructor(parent, send) {
    this.send = send;
    this.evidence = make("div.evidence");
    this.status = make("span.status", { role: "status" });
    this.support = make("span.support");
    this.bars = new BarsPane(send && this);
    this.canvas = make("div.canvas", { onclick: (event) => this.pickInPicture(event.target.closest("[data-variable]")) });
    this.legend = make("p.note");
    this.picture = make("section.pane.picture", {}, this.canvas, this.legend);
    this.count = make("select", { ariaLabel: "Number of worlds", hidden: !send }, ...WORLD_COUNTS.map((n) => new Option(n)));
    this.count.onchange = () => this.choose(this.clicks);
    this.list = make("ol");
    this.note = make("p.note");
    const title = make("header", {}, make("h3", {}, "Most probable worlds"), this.count);
    this.worlds = make("section.pane.worlds", {}, title, make("div.scroller", {}, this.list, this.note));
    const panes = make("div.panes", {}, this.picture, this.bars.element, this.worlds);
    const top = make("div.top", {}, this.evidence, make("div.standing", {}, this.status, this.support));
    this.element = make("div.answers", {}, top, panes);
    this.element.classList.toggle("live", Boolean(send));
    parent.append(this.element);
  }

  // The answer to an earlier click must not undo a later click, so it is painted only if no newer answer comes.
  show(sent) {
    const data = { ...sent, columns: sent.columns.map(namedColumn) };
    this.latest = data;
    const sameModel = data.columns.length === this.data?.columns.length && data.columns[0].name === this.data.columns[0].name;
    if (this.waiting && sameModel && !this.answersChoice(data)) return this.waitForAnswer();
    this.waiting = false;
    this.paint(data);
  }

  waitForAnswer() {
    this.waiting = true;
    clearTimeout(this.patience);
    this.patience = setTimeout(() => {
      if (!this.waiting) return;
      this.waiting = false;
      if (this.latest !== this.data) this.paint(this.latest);
    }, PATIENCE_MILLISECONDS);
  }

  paint(data) {
    Object.assign(this, { data, clicks: new Map(data.clicks) });
    this.count.value = data.count;
    this.element.classList.toggle("void", !data.probability);
    this.element.ariaBusy = false;
    this.showEvidence();
    this.showBars();
    this.showPicture();
    this.showWorlds();
  }

  get choice() {
    return { clicks: [...this.clicks], count: Number(this.count.value) };
  }

  answersChoice({ clicks, count }) {
    return JSON.stringify({ clicks: [...new Map(clicks)], count }) === JSON.stringify(this.choice);
  }

  choose(clicks) {
    this.clicks = clicks;
    this.send(this.choice);
    this.waitForAnswer();
    // A click that is taken back at once changes nothing, so no answer may come.
    if (this.answersChoice(this.data)) return this.paint(this.data);
    clearTimeout(this.poll);
    this.element.ariaBusy = true;
    this.showBars();
  }

  pick(variable, truth) {
    if (this.clicks.get(variable) === truth) return this.takeBack([variable]);
    const { name, bars, histogram } = this.data.columns.find(({ bars }) => bars.some((bar) => bar.variable === variable));
    const { label, impossible } = bars.find((bar) => bar.variable === variable && bar.truth === truth) ?? {};
    // Observing a value replaces the value, or the range, that was observed in its column before.
    const isReplaced = (other) => this.clicks.has(other) && (other === variable || (truth && (histogram || this.clicks.get(other))));
    const replaced = bars.map((bar) => bar.variable).filter(isReplaced);
    if (impossible && this.data.probability && !replaced.length) {
      const cause = this.clicks.size || this.data.typed ? "logic and the evidence rule" : "logic rules";
      this.status.textContent = `The ${cause} out ${name} = ${label}.`;
      return;
    }
    this.choose(this.clicksWithout(replaced).set(variable, truth));
  }

  // Observes that a number lies in the bins from `first` to `last`, by making all the other bins false.
  pickRange({ bars }, first, last) {
    if (first === last) return this.pick(bars[first].variable, 1);
    const variables = bars.map((bar) => bar.variable);
    const clicks = this.clicksWithout(variables);
    for (const variable of [...variables.slice(0, first), ...variables.slice(last + 1)]) clicks.set(variable, 0);
    this.choose(clicks);
  }

  // The first click on a part of the picture observes that part's value, the second the opposite, the third nothing.
  pickInPicture(part) {
    if (!part || !this.send) return;
    const { variable } = part.dataset;
    const own = Number(part.dataset.value);
    const now = this.clicks.get(variable);
    if (now === 1 - own) this.takeBack([variable]);
    else this.pick(variable, now === own ? 1 - own : own);
  }

  showEvidence() {
    const { clicks, typed, probability, support } = this.data;
    const any = clicks.length || typed;
    const chips = this.data.chips.map(([words, variables]) => this.send
      ? make("button.chip", { title: `Remove ${words} from the evidence`, onclick: () => this.takeBack(variables) }, words)
      : make("span.chip", {}, words));
    const hadFocus = this.evidence.contains(this.evidence.getRootNode().activeElement);
    const hint = `None yet. Click a value${this.data.picture ? ", or the picture," : ""} to observe it and see how the other bars change.`;
    this.evidence.replaceChildren(...[
      make("h3", {}, "Evidence"),
      typed && make("span.chip", { title: `Typed in the Given box: ${typed}` }, typed),
      ...chips,
      !any && make("span.note", {}, this.send ? hint : "None."),
      this.send && chips.length > 1 && make("button.clear", { onclick: () => this.choose(new Map()) }, "Clear all"),
    ].filter(Boolean));
    if (hadFocus) (this.evidence.querySelector("button") ?? this.bars.tabStop)?.focus({ preventScroll: true });
    const refusal = "This evidence is impossible: it has probability 0. Remove a part of it.";
    this.status.textContent = !probability ? refusal : any ? `Pr(evidence) = ${probability}` : "";
    this.support.textContent = probability ? support : "";
    this.support.classList.toggle("few", this.data.is_guess);
  }

  takeBack(variables) {
    this.choose(this.clicksWithout(variables));
  }

  clicksWithout(variables) {
    return new Map([...this.clicks].filter(([variable]) => !variables.includes(variable)));
  }

  showBars() {
    const { columns, clicks, typed, probability } = this.data;
    this.bars.show(columns, this.clicks, Boolean(probability && (clicks.length || typed)));
  }

  // The picture is SVG made by our own Python code, which has escaped all the text in it.
  showPicture() {
    const { picture, legend } = this.data;
    this.picture.hidden = !picture;
    this.legend.textContent = `${legend} ✓ marks what is given as true, and ✕ as false.${this.send ? " A second click switches between them, and a third clears." : ""}`;
    if (picture + this.data.clicks === this.drawn) return;
    this.drawn = picture + this.data.clicks;
    this.canvas.innerHTML = picture;
    for (const part of this.canvas.querySelectorAll("[data-variable]")) {
      const truth = this.clicks.get(part.dataset.variable);
      if (truth === undefined) continue;
      const { x, y, width, height } = part.getBBox();
      const corner = Math.min(width, height) > 20 ? 0.36 : 0; // in a corner, the mark leaves the part's letter readable
      const middle = `translate(${x + width * (0.5 + corner)} ${y + height * (0.5 - corner)})`;
      const sign = truth ? "M-4 0l3 3l5-6" : "M-3.5-3.5l7 7m0-7l-7 7";
      part.insertAdjacentHTML("beforeend", `<g class="given is-${truth}" transform="${middle}"><circle r="8"/><path d="${sign}"/></g>`);
    }
  }

  // On a large model the worlds take longer than the bars. The panel then polls the server until the worlds arrive.
  showWorlds() {
    const { ranking } = this.data;
    this.worlds.ariaBusy = !ranking;
    clearTimeout(this.poll);
    const ask = () => {
      if (!this.element.isConnected) return;
      this.send({ polling: true });
      this.poll = setTimeout(ask, POLL_MILLISECONDS);
    };
    if (!ranking) {
      this.poll = setTimeout(ask, POLL_MILLISECONDS / 4);
      return;
    }
    const [worlds, note] = ranking;
    this.note.textContent = note;
    this.list.classList.toggle("gallery", Boolean(this.data.picture));
    this.list.replaceChildren(...worlds.map(([words, figure, length, picture], at) => {
      const fill = make("i", { style: `--length: ${length}` });
      const bar = make("div.value", {}, fill, make("span.rank", {}, `${at + 1}.`), !picture && make("span.words", {}, ...conjuncts(words)), make("b", {}, figure));
      const drawing = picture && make("figure", { innerHTML: picture, title: words });
      if (drawing) drawing.style.width = `${drawing.firstChild.viewBox.baseVal.width / 14}em`;
      return make("li", {}, bar, drawing);
    }));
  }
}

function answerOffline(data) {
  document.title = "Answers";
  new AnswersPanel(document.body, null).show(data);
}
