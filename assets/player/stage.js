// The stage: which views stand where, the side column, and what pointing and clicking do.

const PHONE = 640;

class Stage {
  constructor(host) {
    this.host = host;
    this.tabs = make("div.tabs", { role: "group", ariaLabel: "Drawing to show" });
    this.row = make("div.row");
    this.under = make("div.under");
    this.corner = make("div.corner");
    this.code = make("ol.code", { ariaLabel: "Pseudocode" });
    this.side = make("aside.side", {}, this.corner, this.code);
    this.main = make("div.main", {}, this.row, this.under);
    this.element = make("div.stage", {}, this.tabs, this.main, this.side);
    new ResizeObserver(() => this.state && this.phone !== this.narrow && this.show(this.state)).observe(this.element);
  }

  get narrow() {
    return this.element.clientWidth > 0 && this.element.clientWidth <= PHONE;
  }

  load(walkthrough) {
    const { frames, views, pseudocode } = (this.walkthrough = walkthrough);
    this.panels = new Map();
    this.alone = this.tab = null;
    this.code.replaceChildren(...pseudocode.map(
      (line) => make("li", { style: `--indent: ${line.search(/\S/)}` }, line.trimStart()),
    ));
    this.sideless = !pseudocode.length && !frames.some((frame) => frame.card)
      && Object.values(views).every((view) => view.width);
  }

  show(state) {
    const { views } = this.walkthrough;
    this.state = state;
    this.popup?.remove();
    this.card?.remove();
    for (const key of state.views) {
      if (!this.panels.has(key)) this.panels.set(key, new (views[key].map ? MapPanel : Drawing)(views[key], this));
    }
    this.staged = state.views.map((key) => this.panels.get(key));
    this.element.classList.toggle("phone", (this.phone = this.narrow));
    if (this.phone) this.showOne();
    else this.showAll();
    [...this.code.children].forEach((line, at) => (line.ariaCurrent = at === state.line ? "step" : null));
    if (state.card) this.corner.append((this.card = drawCard(state.card, this.host.send)));
    // A card that needs the room leaves only the current line of the pseudocode.
    this.side.classList.remove("crowded");
    if (state.card) this.side.classList.toggle("crowded", this.card.scrollHeight > this.card.clientHeight);
    this.pointed = null;
    for (const panel of this.staged) panel.paint(state);
  }

  showAll() {
    const alone = this.staged[this.alone];
    const placeOf = ({ view }) => (view.beneath ? this.under : view.width ? this.row : this.corner);
    this.place((panel) => (alone ? panel === alone && this.row : placeOf(panel)));
    // The map gives up some of its strip to a drawing that could not be read otherwise.
    const tallest = Math.max(0, ...this.staged.map((panel) => (panel.view.width && panel.height) || 0));
    this.under.style.setProperty("--drawing", `${(0.8 * tallest) / 15}em`);
    this.main.hidden = false;
    this.side.hidden = this.sideless || (!!alone && !this.state.card);
  }

  // A phone shows the drawing where the step happens, until the user picks another.
  showOne() {
    const { focus, card, hidden } = this.state;
    const busy = focus.filter((id) => !hidden.has(id)).map((id) => this.staged.find((each) => each.parts?.has(id)));
    const names = this.staged.map(({ view }) => view.title.split(/[:,]| for | of /)[0]);
    if (card || this.code.children.length) names.push(card ? "Details" : "Code");
    const picked = names.includes(this.tab) ? names.indexOf(this.tab) : this.tabAt;
    const at = this.tab && picked < names.length ? picked : Math.max(0, this.staged.indexOf(busy.find(Boolean)));
    this.tabs.replaceChildren(...(names.length > 1 ? names : []).map((name, place) => make("button", {
      ariaPressed: place === at,
      onclick: () => {
        [this.tab, this.tabAt] = [name, place];
        this.show(this.state);
        this.tabs.children[place].focus();
      },
    }, name)));
    this.place((panel) => panel === this.staged[at] && this.row);
    this.main.hidden = !(this.side.hidden = at < this.staged.length);
  }

  // Panels that stay are left in place, and so keep the keyboard's focus.
  place(placeOf) {
    for (const parent of [this.row, this.under, this.corner]) {
      const elements = this.staged.filter((panel) => placeOf(panel) === parent).map((panel) => panel.element);
      for (const child of [...parent.children]) if (!elements.includes(child)) child.remove();
      elements.forEach((each, at) => parent.children[at] === each || parent.insertBefore(each, parent.children[at]));
    }
  }

  enlarge(panel) {
    this.alone = this.staged[this.alone] ? null : this.staged.indexOf(panel);
    this.show(this.state);
  }

  // Pointing and clicking

  opens(id) {
    return id in this.walkthrough.details || (id in this.walkthrough.clicks && !!this.host.send);
  }

  knows(id) {
    return this.opens(id) || id in this.walkthrough.links;
  }

  point(id) {
    if (id === this.pointed) return;
    this.pointed = id;
    const ids = id ? [id, ...(this.walkthrough.links[id] ?? [])] : [];
    for (const panel of this.staged) panel.light(ids);
  }

  open(id, panel, clientX) {
    const { details, clicks } = this.walkthrough;
    if (clicks[id]) this.host.send?.(clicks[id], []);
    this.pop(details[id], panel, clientX);
  }

  // The card takes the side of the stage where the click was not.
  pop(card, panel, clientX) {
    this.popup?.remove();
    if (!card) return;
    this.popup = drawCard(card, this.host.send);
    this.popup.classList.add("popup");
    this.popup.role = "status";
    this.popup.append(iconButton("close", "Close", () => (this.popup.remove(), panel.canvas.focus())));
    const { x, width } = this.element.getBoundingClientRect();
    this.popup.classList.toggle("left", clientX > x + width / 2);
    this.element.append(this.popup);
  }
}
