// The stage arranges a frame's views, its card and the pseudocode, and answers pointing and clicking.
//
//   left   |  row    |  corner: the vtree, or a card
//          |  under  |  code

const PHONE = 640;

class Stage {
  constructor(host) {
    this.host = host;
    this.tabs = make("div.tabs", { role: "group", ariaLabel: "Drawing to show" });
    this.left = make("div.left");
    this.row = make("div.row");
    this.under = make("div.under");
    this.corner = make("div.corner");
    this.code = make("ol.code", { ariaLabel: "Pseudocode" });
    this.side = make("aside.side", {}, this.corner, this.code);
    this.middle = make("div.middle", {}, this.row, this.under);
    this.main = make("div.main", {}, this.left, this.middle);
    this.element = make("div.stage", {}, this.tabs, this.main, this.side);
    new ResizeObserver(() => this.state && this.phone !== this.narrow && this.show(this.state)).observe(this.element);
  }

  get narrow() {
    return this.element.clientWidth > 0 && this.element.clientWidth <= PHONE;
  }

  load(walkthrough) {
    const { frames, views, pseudocode } = (this.walkthrough = walkthrough);
    this.earlierPanels = this.panels;
    this.panels = new Map();
    this.alone = this.tab = null;
    this.code.replaceChildren(...pseudocode.map(
      (line) => make("li", { style: `--indent: ${line.search(/\S/)}` }, line.trimStart()),
    ));
    this.needsNoSide = !pseudocode.length && !frames.some((frame) => frame.card)
      && Object.values(views).every((view) => view.width);
  }

  show(state) {
    const { views } = this.walkthrough;
    this.state = state;
    this.popup?.remove();
    this.card?.remove();
    const keys = state.views.map((key) => (this.swapped && views[views[key].alternative] ? views[key].alternative : key));
    for (const key of keys.filter((key) => !this.panels.has(key))) {
      const panel = new (views[key].map ? MapPanel : Drawing)(views[key], this);
      const earlier = this.earlierPanels?.get(key);
      if (earlier?.svg) panel.moveBarsFrom?.(earlier);
      this.panels.set(key, panel);
    }
    this.earlierPanels = null;
    this.staged = keys.map((key) => this.panels.get(key));
    this.element.classList.toggle("phone", (this.phone = this.narrow));
    if (this.phone) this.showOne();
    else this.showAll();
    [...this.code.children].forEach((line, at) => (line.ariaCurrent = at === state.line ? "step" : null));
    if (state.card) this.corner.append((this.card = drawCard(state.card, this.host.send)));
    // If the card needs more space, the pseudocode shrinks to its current line.
    this.side.classList.remove("crowded");
    if (state.card) this.side.classList.toggle("crowded", this.card.scrollHeight > this.card.clientHeight);
    this.pointed = null;
    for (const panel of this.staged) panel.paint(state);
  }

  showAll() {
    const alone = this.staged[this.alone];
    const parentOf = ({ view }) => {
      if (view.beneath) return this.under;
      if (view.tall) return this.left;
      return view.width ? this.row : this.corner;
    };
    this.arrange((panel) => (alone ? panel === alone && this.row : parentOf(panel)));
    const within = (parent) => this.staged.filter((panel) => panel.element.parentNode === parent);
    const widthOf = (parent) => within(parent).reduce((sum, { view }) => sum + 10 * (view.width || 1), 0);
    this.left.style.flexGrow = widthOf(this.left);
    this.middle.style.flexGrow = widthOf(this.row);
    // A map gives up some of its height to a drawing above it. A drawing in the strip keeps its own height.
    const heightOf = (parent) => Math.max(0, ...within(parent).map((panel) => panel.height ?? 0));
    this.under.style.setProperty("--above", `${(0.8 * heightOf(this.row)) / 15}em`);
    this.under.style.setProperty("--own", `${(0.85 * heightOf(this.under)) / 15}em`);
    this.main.hidden = false;
    this.side.hidden = this.needsNoSide || (!!alone && !this.state.card);
  }

  // A phone shows one view at a time: the one in which the step happens, until the user picks a tab.
  showOne() {
    const { focus, card, hidden } = this.state;
    const busy = focus.filter((id) => !hidden.has(id)).map((id) => this.staged.find((each) => each.parts?.has(id)));
    const names = this.staged.map(({ view }) => view.title.split(/[:,]| for | of /)[0]);
    if (card || this.code.children.length) names.push(card ? "Details" : "Code");
    const picked = names.includes(this.tab) ? names.indexOf(this.tab) : this.tabAt;
    const at = this.tab && picked < names.length ? picked : Math.max(0, this.staged.indexOf(busy.find(Boolean)));
    this.tabs.replaceChildren(...(names.length > 1 ? names : []).map((name, index) => make("button", {
      ariaPressed: index === at,
      onclick: () => {
        [this.tab, this.tabAt] = [name, index];
        this.show(this.state);
        this.tabs.children[index].focus();
      },
    }, name)));
    this.middle.style.flexGrow = 1;
    this.arrange((panel) => panel === this.staged[at] && this.row);
    this.main.hidden = !(this.side.hidden = at < this.staged.length);
  }

  // Put each panel into its parent element. A panel that is there already is not moved, so it keeps the focus.
  arrange(parentOf) {
    for (const parent of [this.left, this.row, this.under, this.corner]) {
      const elements = this.staged.filter((panel) => parentOf(panel) === parent).map((panel) => panel.element);
      for (const child of [...parent.children]) if (!elements.includes(child)) child.remove();
      elements.forEach((each, at) => parent.children[at] === each || parent.insertBefore(each, parent.children[at]));
    }
  }

  // Show each view's alternative in its place, or the views themselves again.
  swap() {
    this.swapped = !this.swapped;
    this.show(this.state);
    this.element.querySelector(".swap")?.focus();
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

  // Show a card on the side of the stage opposite the click, so that it does not cover what was clicked.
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
