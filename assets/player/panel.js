// The base class of Drawing and MapPanel: a frame with a title and tools, and the gestures that pan and zoom.

class Panel {
  // A subclass gives zoom(factor, x, y), pan(dx, dy), fit(), pick(direction), open(id) and idAt(event).
  constructor(view, stage, tag) {
    Object.assign(this, { view, stage });
    const { send } = stage.host;
    this.canvas = make(tag, { tabIndex: 0, role: "group" });
    this.canvas.ariaLabel = `${view.title}. Up and down pick a node, Enter opens it, plus and minus zoom.`;
    const actionButton = (action) => make("button.way", { onclick: () => send(action, []) }, action.label);
    // The zoom buttons show only while the panel is pointed at or has the focus.
    const zoom = make("span.zoom", {},
      iconButton("minus", "Zoom out", () => this.zoom(1 / 1.3)),
      iconButton("plus", "Zoom in", () => this.zoom(1.3)),
      iconButton("fit", "Fit the whole drawing", () => this.fit()),
      iconButton("enlarge", "Show only this drawing, or all drawings again", () => stage.enlarge(this)));
    const other = stage.walkthrough.views[view.alternative];
    const swap = other && make("button.way.swap", { onclick: () => stage.swap() }, other.title);
    const tools = make("span.tools", {}, zoom, swap, ...(send ? view.actions : []).map(actionButton));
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
    // The point between the fingers that are down, and the distance between them.
    const grip = () => {
      const [first, second = first] = down.values();
      const [x, y] = ["clientX", "clientY"].map((axis) => (first[axis] + second[axis]) / 2);
      return { x, y, span: Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY) };
    };
    canvas.onpointerdown = (event) => {
      if (event.isPrimary) {
        travelled = 0;
        down.clear();
      }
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
    // One finger that moves up or down scrolls the page (see touch-action in player.css). Two move the drawing.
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

  // The id after or before the one that was picked with the keyboard. After the last comes the first.
  after(ids, direction) {
    return ids.at((Math.max(ids.indexOf(this.picked), direction > 0 ? -1 : 0) + direction) % ids.length);
  }
}
