// The evidence, the example's picture, the bars and the most probable worlds. All numbers come from the core.

const WORLD_COUNTS = [5, 10, 20, 50];
const POLL_MILLISECONDS = 200;
const PATIENCE_MILLISECONDS = 3000;

// Lines break between conjuncts, where they can.
const conjuncts = (words) => words.split(/(?<= ∧|,) /).flatMap((part) => [make("span", {}, part), " "]);

class AnswersPanel {
  // `send` tells the page what the user has chosen. It is null in an exported file.
  constructor(parent, send) {
    this.send = send;
    this.evidence = make("div.evidence");
    this.status = make("span.status", { role: "status" });
    this.bars = new BarsPane(send && ((variable, truth) => this.pick(variable, truth)));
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
    this.element = make("div.answers", {}, make("div.top", {}, this.evidence, this.status), panes);
    this.element.classList.toggle("live", Boolean(send));
    parent.append(this.element);
  }

  // An answer to an earlier click must not undo a later one. It is shown only if no other comes.
  show(data) {
    this.latest = data;
    const sameModel = data.columns.length === this.data?.columns.length && data.columns[0][0] === this.data.columns[0][0];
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
    this.element.classList.toggle("void", !data.chance);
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
    if (this.clicks.get(variable) === truth) return this.takeBack(variable);
    const clicks = new Map(this.clicks);
    const [name, bars] = this.data.columns.find(([, bars]) => bars.some((bar) => bar[1] === variable));
    const [label, , , , , impossible] = bars.find((bar) => bar[1] === variable && bar[2] === truth) ?? [];
    const replaced = bars.filter(([, other]) => other === variable || (truth && clicks.get(other)));
    if (impossible && this.data.chance && !replaced.some(([, other]) => clicks.has(other))) {
      const cause = clicks.size || this.data.typed ? "logic and the evidence rule" : "logic rules";
      this.status.textContent = `The ${cause} out ${name} = ${label}.`;
      return;
    }
    for (const [, other] of replaced) clicks.delete(other);
    this.choose(clicks.set(variable, truth));
  }

  // A part takes its own value, then the opposite, then none.
  pickInPicture(part) {
    if (!part || !this.send) return;
    const { variable } = part.dataset;
    const own = Number(part.dataset.value);
    const now = this.clicks.get(variable);
    if (now === 1 - own) this.takeBack(variable);
    else this.pick(variable, now === own ? 1 - own : own);
  }

  showEvidence() {
    const { clicks, typed, chance } = this.data;
    const any = clicks.length || typed;
    const chips = clicks.map(([variable, , words]) => this.send
      ? make("button.chip", { title: `Take back ${words}`, onclick: () => this.takeBack(variable) }, words)
      : make("span.chip", {}, words));
    const hadFocus = this.evidence.contains(this.evidence.getRootNode().activeElement);
    const hint = `None yet. Click a value${this.data.picture ? ", or the picture," : ""} to observe it, and all the bars move.`;
    this.evidence.replaceChildren(...[
      make("h3", {}, "Evidence"),
      typed && make("span.chip", { title: "Typed under Given" }, typed),
      ...chips,
      !any && make("span.note", {}, this.send ? hint : "None."),
      this.send && clicks.length > 1 && make("button.clear", { onclick: () => this.choose(new Map()) }, "Clear all"),
    ].filter(Boolean));
    if (hadFocus) (this.evidence.querySelector("button") ?? this.bars.stop)?.focus({ preventScroll: true });
    const refusal = "This evidence is impossible: it has probability 0. Take some of it back.";
    this.status.textContent = !chance ? refusal : any ? `Pr(evidence) = ${chance}` : "";
  }

  takeBack(variable) {
    this.choose(new Map([...this.clicks].filter(([other]) => other !== variable)));
  }

  showBars() {
    const { columns, clicks, typed, chance } = this.data;
    this.bars.show(columns, this.clicks, Boolean(chance && (clicks.length || typed)));
  }

  // The pictures are the core's own SVG, in which it has escaped all text.
  showPicture() {
    const { picture, legend } = this.data;
    this.picture.hidden = !picture;
    this.legend.textContent = `${legend} ✓ given true, ✕ given false.${this.send ? " Click again to switch, then to clear." : ""}`;
    if (picture + this.data.clicks === this.drawn) return;
    this.drawn = picture + this.data.clicks;
    this.canvas.innerHTML = picture;
    for (const part of this.canvas.querySelectorAll("[data-variable]")) {
      const truth = this.clicks.get(part.dataset.variable);
      if (truth === undefined) continue;
      const { x, y, width, height } = part.getBBox();
      const corner = Math.min(width, height) > 20 ? 0.36 : 0; // a token's letter stays readable
      const middle = `translate(${x + width * (0.5 + corner)} ${y + height * (0.5 - corner)})`;
      const sign = truth ? "M-4 0l3 3l5-6" : "M-3.5-3.5l7 7m0-7l-7 7";
      part.insertAdjacentHTML("beforeend", `<g class="given is-${truth}" transform="${middle}"><circle r="8"/><path d="${sign}"/></g>`);
    }
  }

  // Where they take a while, the worlds follow the bars. The page is asked for them until they come.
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
      const fill = make("i", { style: `transform: scaleX(${length})` });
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
