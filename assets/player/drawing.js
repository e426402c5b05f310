// A panel that shows an SVG drawing. Steps only show, hide and outline its parts, and a camera pans over it.

const SVG = "http://www.w3.org/2000/svg";
// Scales, relative to the player's type size. A drawing is shown whole if it fits at LEGIBLE or more, but no
// larger than LARGEST. Otherwise it is shown at FOLLOWED, and the camera follows the highlighted parts.
const [LEGIBLE, FOLLOWED, LARGEST] = [0.62, 0.82, 1.45];
const BARS_MOVE = { delay: 250, duration: 900, easing: "ease-in-out", fill: "backwards" };
const RULER = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font: "bold 14px Arial, sans-serif" });

class Drawing extends Panel {
  constructor(view, stage) {
    super(view, stage, "div.canvas");
    this.canvas.innerHTML = view.svg;
    this.svg = this.canvas.querySelector("svg");
    this.svg.querySelector(".graph > polygon")?.remove();
    ({ width: this.width, height: this.height } = this.svg.viewBox.baseVal);
    Object.assign(this.svg.style, { width: `${this.width}px`, height: `${this.height}px` });
    // A screen reader would otherwise read out the labels with nothing to connect them.
    if (view.description) Object.assign(this.svg, { role: "img", ariaLabel: view.description });
    this.parts = new Map();
    for (const part of this.svg.querySelectorAll("g[id]:not(.graph)")) {
      part.dataset.id = part.id;
      this.parts.set(part.id, [...(this.parts.get(part.id) ?? []), part]);
      part.classList.toggle("opens", stage.opens(part.id));
      part.removeAttribute("id");
    }
    this.badges = new Map();
    this.targets = [];
    new ResizeObserver(() => this.aim()).observe(this.canvas);
  }

  // If an edge shares its id with a node, only the node gets a badge and draws the camera.
  partsOf(id) {
    const parts = this.parts.get(id) ?? [];
    const nodes = parts.filter((part) => !part.classList.contains("edge"));
    return nodes.length ? nodes : parts;
  }

  paint({ hidden, marks, badges, focus }) {
    for (const [id, parts] of this.parts) {
      const look = `${hidden.has(id) ? "hidden" : ""} ${focus.includes(id) ? "focus" : ""} ${marks[id] ?? ""}`;
      if (parts[0].dataset.look !== look) for (const part of parts) part.dataset.look = look;
      const text = (!hidden.has(id) && badges[id]) || "";
      if (text !== (this.badges.get(id)?.text ?? "")) this.pin(id, text);
      for (const badge of this.badges.get(id)?.elements ?? []) badge.dataset.look = look;
    }
    // A single frame highlights nothing, so the camera looks at its marked parts, such as a world's path.
    const still = this.stage.walkthrough.frames.length === 1;
    this.targets = (still ? Object.keys(marks) : focus).filter((id) => !hidden.has(id)).flatMap(
      (id) => [...this.partsOf(id), ...(this.badges.get(id)?.elements ?? [])],
    );
    this.aim();
  }

  // A badge sits on top of its part, unless the part has the class "aside" or "beneath".
  pin(id, text) {
    for (const badge of this.badges.get(id)?.elements ?? []) badge.remove();
    const [width, height] = [RULER.measureText(text).width + 14, 18];
    const elements = (text ? this.partsOf(id) : []).map((part) => {
      const box = part.getBBox();
      const aside = part.classList.contains("aside");
      const x = aside ? box.x + box.width + 6 : box.x + (box.width - width) / 2;
      const level = aside || part.classList.contains("edge");
      const y = box.y + (level ? box.height / 2 : part.closest(".beneath") ? box.height + 7 : -5) - height / 2;
      const badge = document.createElementNS(SVG, "g");
      badge.classList.add("badge");
      badge.setAttribute("transform", `translate(${x} ${y})`);
      badge.innerHTML = `<rect width="${width}" height="${height}" rx="8"/><text x="${width / 2}" y="14"/>`;
      badge.lastChild.textContent = text;
      return (part.closest(".graph") ?? part.parentNode).appendChild(badge);
    });
    this.badges.set(id, { text, elements });
  }

  // Let each bar grow or shrink from the height that it had in an earlier drawing.
  moveBarsFrom(earlier) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const barsOf = ({ svg }) => [...svg.querySelectorAll("rect[data-key]")];
    const heights = new Map(barsOf(earlier).map((bar) => [bar.dataset.key, bar.height.baseVal.value]));
    for (const bar of barsOf(this)) {
      const ratio = heights.get(bar.dataset.key) / bar.height.baseVal.value;
      if (Number.isFinite(ratio)) bar.animate({ scale: [`1 ${ratio}`, "1 1"] }, BARS_MOVE);
    }
  }

  light(ids) {
    for (const part of this.svg.querySelectorAll(".lit")) part.classList.remove("lit");
    for (const id of ids) for (const part of this.parts.get(id) ?? []) part.classList.add("lit");
  }

  // The camera

  // The scale at which the whole drawing just fits.
  get whole() {
    return Math.min(this.canvas.clientWidth / this.width, this.canvas.clientHeight / this.height);
  }

  // Show the whole drawing if it is legible so. Otherwise pan, but only if a target would be out of sight.
  aim() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !height) return;
    const fresh = this.size !== `${width} ${height}`;
    this.size = `${width} ${height}`;
    if (fresh) {
      const whole = this.whole / this.unit;
      const widest = Math.max(1, ...[...this.svg.querySelectorAll(".node")].map((node) => node.getBBox().width));
      const followed = Math.max(LEGIBLE, Math.min(FOLLOWED, (0.96 * width) / widest / this.unit));
      this.move(this.unit * (whole >= LEGIBLE ? Math.min(whole, LARGEST) : followed), 0, 0);
    }
    const { scale, x, y } = this.camera;
    const targets = this.targets.length || !fresh ? this.targets : [this.svg.querySelector(".node") ?? this.svg];
    if (!targets.length || scale <= this.whole * 1.001) return;
    const frame = this.svg.getBoundingClientRect();
    const ratio = (scale * this.width) / frame.width; // Not 1 while the camera is still moving.
    const boxes = targets.map((target) => target.getBoundingClientRect());
    // The offset along one axis that shows the first target, and as many others as fit beside it.
    const shift = (offset, near, far, extent) => {
      let [start, end] = [];
      for (const box of boxes) {
        const [from, to] = [near, far].map((side) => (box[side] - frame[near]) * ratio);
        const wider = [Math.min(start ?? from, from), Math.max(end ?? to, to)];
        if (start === undefined || wider[1] - wider[0] < extent) [start, end] = wider;
      }
      const margin = Math.min(extent / 4, (extent - end + start) / 2);
      const inSight = offset + start >= margin && offset + end <= extent - margin;
      return inSight && !fresh ? offset : (extent - start - end) / 2;
    };
    this.move(scale, shift(x, "left", "right", width), shift(y, "top", "bottom", height), !fresh);
  }

  move(scale, x, y, glide = false) {
    const clamp = (offset, spare) => (spare >= 0 ? spare / 2 : Math.min(0, Math.max(spare, offset)));
    x = clamp(x, this.canvas.clientWidth - scale * this.width);
    y = clamp(y, this.canvas.clientHeight - scale * this.height);
    this.camera = { scale, x, y };
    this.svg.classList.toggle("glides", glide);
    this.svg.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    this.element.classList.toggle("cropped", scale > this.whole * 1.01);
  }

  fit() {
    this.move(Math.min(this.whole, LARGEST * this.unit), 0, 0, true);
  }

  zoom(factor, atX = this.canvas.clientWidth / 2, atY = this.canvas.clientHeight / 2) {
    const { scale, x, y } = this.camera;
    const next = Math.min(5 * this.unit, Math.max(Math.min(this.whole, 0.5), scale * factor));
    this.move(next, atX - ((atX - x) * next) / scale, atY - ((atY - y) * next) / scale);
  }

  pan(dx, dy) {
    this.move(this.camera.scale, this.camera.x + dx, this.camera.y + dy);
  }

  // Pointing and picking

  idAt(event) {
    let part = event.target.closest("[data-id]");
    while (part && !this.stage.knows(part.dataset.id)) part = part.parentNode.closest("[data-id]");
    return part?.dataset.id;
  }

  open(id) {
    const { x, width } = this.parts.get(id)?.[0].getBoundingClientRect() ?? {};
    this.stage.open(id, this, x + width / 2);
  }

  pick(direction) {
    // The parts are picked in reading order, row by row.
    const rank = (id) => {
      const { x, y, height } = this.partsOf(id)[0].getBBox();
      return Math.round((y + height / 2) / 10) * this.width + x;
    };
    const ids = [...this.parts.keys()]
      .filter((id) => this.stage.knows(id) && !this.stage.state.hidden.has(id))
      .sort((a, b) => rank(a) - rank(b));
    this.picked = this.after(ids, direction);
    this.stage.point(this.picked);
    this.targets = this.partsOf(this.picked);
    this.aim();
  }
}
