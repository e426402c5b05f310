// What a drawing and a map share: a titled frame with tools, and the gestures that move what is in it.

class Panel {
  // A subclass gives zoom(factor, x, y), pan(dx, dy), fit(), pick(direction), and idAt(event).
  constructor(view, stage, tag) {
    Object.assign(this, { view, stage });
    const { send } = stage.host;
    this.canvas = make(tag, { tabIndex: 0, role: "group" });
    this.canvas.ariaLabel = `${view.title}. Up and down pick a node, Enter opens it, plus and minus zoom.`;
    const tools = make("span.tools", {},
      ...(send ? view.actions : []).map((action) => make("button.way", { onclick: () => send(action, []) }, action.label)),
      iconButton("minus", "Zoom out", () => this.zoom(1 / 1.3)),
      iconButton("plus", "Zoom in", () => this.zoom(1.3)),
      iconButton("fit", "Fit the whole drawing", () => this.fit()),
      iconButton("enlarge", "Show this drawing alone, or all again", () => stage.enlarge(this)));
    this.legend = [view.legend, send && view.hint].filter(Boolean).join(" ");
    this.caption = make("figcaption", {}, this.legend);
    this.element = make("figure.view", { style: `flex-grow: ${10 * (view.width || 1)}` },
      make("header", {}, make("h3", { title: view.title }, view.title), tools), this.canvas, this.caption);
    this.element.classList.toggle("beneath", view.beneath);
    this.listenToPointers();
    this.listenToKeys();
  }

  // The player's type size, relative to that on a laptop.
  get unit() {
    return parseFloat(getComputedStyle(this.canvas).fontSize) / 15;
  }

  zoomAt(factor, clientX, clientY) {
    const { x, y } = this.canvas.getBoundingClientRect();
    this.zoom(factor, clientX - x, clientY - y);
  }

  listenToPointers() {
    const { canvas, stage } = this;
    const down = new Map();
    let travelled = 0;
    const grip = () => {
      const [first, second = first] = down.values();
      const [x, y] = ["clientX", "clientY"].map((axis) => (first[axis] + second[axis]) / 2);
      return { x, y, span: Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY) };
    };
    canvas.onpointerdown = (event) => {
      if (event.isPrimary) [travelled] = [0, down.clear()];
      down.set(event.pointerId, event);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => down.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      if (!down.has(event.pointerId) || !event.buttons) return stage.point(this.idAt(event));
      const before = grip();
      down.set(event.pointerId, event);
      const { x, y, span } = grip();
      travelled += Math.hypot(x - before.x, y - before.y, span - before.span);
      if (travelled > 4) canvas.setPointerCapture(event.pointerId);
      if (span && before.span) this.zoomAt(span / before.span, before.x, before.y);
      this.pan(x - before.x, y - before.y);
    };
    canvas.onpointerleave = canvas.onblur = () => stage.point();
    canvas.onclick = (event) => travelled > 4 || this.open(this.idAt(event));
    // One finger scrolls the page past a drawing that fits. Two are always the drawing's.
    canvas.addEventListener("touchmove", (event) => event.touches.length > 1 && event.preventDefault(), { passive: false });
    canvas.addEventListener("wheel", (event) => {
      // Until the drawing has been clicked, the wheel scrolls the page.
      if (!event.ctrlKey && !canvas.matches(":focus") && !document.fullscreenElement) return;
      event.preventDefault();
      this.zoomAt(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 200), event.clientX, event.clientY);
    }, { passive: false });
  }

  listenToKeys() {
    this.canvas.onkeydown = (event) => {
      const act = {
        "+": () => this.zoom(1.3),
        "=": () => this.zoom(1.3),
        "-": () => this.zoom(1 / 1.3),
        0: () => this.fit(),
        ArrowDown: () => this.pick(1),
        ArrowUp: () => this.pick(-1),
        Enter: () => this.open(this.picked),
      }[event.key];
      if (!act || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      act();
    };
  }

  // The id after the picked one, round and round.
  after(ids, direction) {
    return ids.at((Math.max(ids.indexOf(this.picked), direction > 0 ? -1 : 0) + direction) % ids.length);
  }
}
