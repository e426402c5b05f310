// The map of a whole circuit: a bar for each vtree node, cut into its nodes by how likely a world is to pass them.
// It is painted on a canvas and not built as SVG, since it may have more pieces than the screen has pixels.
// psdd_core/drawing/circuit_map.py computes its layout.

// The colours of the root, the primes and the subs: plain, and for the nodes that a drawing shows.
const [PLAIN, ON_STAGE] = [["#dfe3e8", "#b4d0fa", "#ffd999"], ["#8793a1", "#4b8fea", "#eb9a1c"]];
const [UNMADE, FOCUS, ROUTE, LIT] = ["#e9ecef", "#e8590c", "#087f5b", "#7038e8"];

class MapPanel extends Panel {
  constructor(view, stage) {
    super(view, stage, "canvas.canvas");
    this.element.classList.add("map");
    const { layout, prefix } = (this.map = view.map);
    this.pieces = new Map(layout.nodes.map((node, piece) => [`${prefix}n${node}`, piece]));
    this.ids = [...this.pieces.keys()];
    this.barOf = layout.bars.flatMap((_, bar) => Array(layout.first[bar + 1] - layout.first[bar]).fill(bar));
    this.camera = { scale: 1, offset: 0 };
    this.lit = [];
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  paint(state) {
    this.state = state;
    this.lit = [];
    this.draw();
  }

  light(ids) {
    this.lit = ids;
    const pointed = this.canvas.matches(":hover, :focus") && this.pieces.has(ids[0]);
    this.caption.textContent = pointed ? this.describe(this.pieces.get(ids[0])) : this.legend;
    this.canvas.classList.toggle("opens", pointed);
    this.draw();
  }

  describe(piece) {
    const { bars, names, sizes, shares, merged } = this.map.layout;
    const [, , , , from, count] = bars[this.barOf[piece]];
    const scope = names.slice(from, from + Math.min(count, 4)).join(", ") + (count > 4 ? ` and ${count - 4} more` : "");
    const plural = `${sizes[piece]} element${sizes[piece] > 1 ? "s" : ""}`;
    const what = merged[piece] ? `${merged[piece]} rare nodes` : sizes[piece] ? `A node with ${plural}` : "A leaf";
    return `${what} over ${scope}. A world passes here with probability ${+shares[piece].toPrecision(3)}.`;
  }

  // Geometry. The variables run along the longer side, so a tall map grows from left to right.

  measure() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { length, rows, names } = this.map.layout;
    const type = 12 * this.unit;
    this.pen = this.canvas.getContext("2d");
    this.font = `${type}px Arial, sans-serif`;
    this.pen.font = this.font;
    this.tall = height > 0.62 * width;
    const longest = Math.max(...names.slice(0, 200).map((name) => this.pen.measureText(name).width));
    const [along, across] = this.tall ? [height, width] : [width, height];
    const lines = longest > along / names.length && across > 9 * type && rows > 1 ? 2 : 1;
    const margin = this.tall ? Math.min(longest + 6, 0.4 * width) : lines * (type + 1) + 3;
    const row = Math.min((across - margin) / rows, rows > 1 ? (this.tall ? 5 : 3) * type : Infinity);
    Object.assign(this, { along, across, type, row, step: (along * this.camera.scale) / length });
  }

  // The part of a bar between two fractions of it, as [along, across, length, breadth].
  span(bar, from = 0, to = 1) {
    const [start, stop, row, , , , fullness] = this.map.layout.bars[bar];
    const gap = this.step < 3 ? 0 : Math.min(3, this.step / 5);
    const [at, length] = [this.camera.offset + start * this.step + gap / 2, (stop - start) * this.step - gap];
    const full = this.row - Math.min(3, this.row / 5);
    const [top, breadth] = [row * this.row + 1 + full * (1 - fullness), full * fullness];
    return this.map.layout.upright
      ? [length < 1 ? Math.floor(at) : at, top + from * breadth, length < 1 ? 2 : length, (to - from) * breadth]
      : [at + from * length, top, (to - from) * length, breadth];
  }

  onScreen([along, across, length, breadth]) {
    return this.tall ? [across, along, breadth, length] : [along, across, length, breadth];
  }

  box(piece) {
    const { starts, ends } = this.map.layout;
    return this.onScreen(this.span(this.barOf[piece], starts[piece], ends[piece]));
  }

  // Painting

  draw() {
    const { canvas, state } = this;
    if (!state || !canvas.clientWidth || !canvas.clientHeight) return;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
    const key = [width, height, this.camera.scale, this.camera.offset].join();
    if (key !== this.key) {
      Object.assign(canvas, { width, height });
      this.measure();
      [this.key, this.labels, this.groundOf] = [key, placeNames(this), null];
    }
    const { pen } = this;
    // The pieces are painted again only if more of the circuit has been made. The marks go on top.
    const made = state.step ? this.map.made.filter((step) => step <= state.step).length : this.map.made.length;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    if (made === this.groundOf) pen.putImageData(this.ground, 0, 0);
    else [this.groundOf, this.ground] = [made, this.drawGround()];
    this.drawMarks();
  }

  isMade(piece) {
    return !this.state.step || !(this.map.made[piece] > this.state.step);
  }

  drawGround() {
    const { pen, canvas } = this;
    const { bars, first, starts, ends, merged, upright } = this.map.layout;
    pen.clearRect(0, 0, canvas.width, canvas.height);
    bars.forEach(([, , , side], bar) => {
      const [at, , length, breadth] = this.span(bar);
      const extent = upright ? breadth : length;
      if (at > this.along || at + length < 0) return;
      // If several upright bars share a pixel, only the last shows, which is a parent and not its leaf.
      if (upright && this.step < 1) pen.clearRect(...this.onScreen(this.span(bar)));
      for (let piece = first[bar]; piece < first[bar + 1]; piece++) {
        // The likeliest pieces come first. So after one that is too thin to see, the rest are shaded as one.
        const thin = (ends[piece] - starts[piece]) * extent < 2.5 && piece + 1 < first[bar + 1];
        const end = thin ? 1 : ends[piece] - (piece + 1 < first[bar + 1] ? 1 / extent : 0);
        pen.fillStyle = this.isMade(piece) ? PLAIN[side] : UNMADE;
        pen.globalAlpha = thin || merged[piece] ? 0.7 : 1;
        pen.fillRect(...this.onScreen(this.span(bar, starts[piece], end)));
        if (thin) break;
      }
    });
    Object.assign(pen, { globalAlpha: 1, fillStyle: "#495057", font: this.font, textAlign: "left", textBaseline: "middle" });
    for (const [words, x, y, leader] of this.labels) {
      pen.fillText(words, x, y);
      if (leader) pen.fillRect(...leader);
    }
    return pen.getImageData(0, 0, canvas.width, canvas.height);
  }

  drawMarks() {
    const { pen, state, map } = this;
    const piecesOf = (ids) => ids.filter((id) => this.pieces.has(id)).map((id) => this.pieces.get(id));
    const mark = (piece, fill, stroke, lineWidth, dashes = []) => {
      const box = this.box(piece);
      Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth }).setLineDash(dashes);
      if (fill) pen.fillRect(...box);
      if (stroke) pen.strokeRect(...box);
    };
    const route = Object.keys(map.route).map((node) => [this.pieces.get(`${map.prefix}n${node}`), map.route[node]]);
    const drawn = this.stage.staged.flatMap((panel) => [...(panel.parts?.keys() ?? [])]);
    const pending = Object.keys(state.marks).filter((id) => state.marks[id] === "pending");
    for (const piece of piecesOf(pending)) if (!this.isMade(piece)) mark(piece, null, "#495057", 1, [3, 2]);
    for (const piece of piecesOf(drawn.filter((id) => !state.hidden.has(id)))) {
      // If a world's path is shown, no other piece is dark.
      const fill = !route.length && ON_STAGE[map.layout.bars[this.barOf[piece]][3]];
      if (this.isMade(piece)) mark(piece, fill, "#212529", 1);
    }
    for (const [piece] of route) mark(piece, ROUTE, this.step > 6 && "#04382a", 1);
    Object.assign(pen, { fillStyle: "white", font: `bold ${this.font}`, textAlign: "center", textBaseline: "middle" });
    for (const [piece, factor] of this.step > 2 || !map.layout.upright ? route : []) {
      const [x, y, width, height] = this.box(piece);
      const fits = factor && height >= this.type - 1 && pen.measureText(factor).width + 2 < width;
      if (fits) pen.fillText(factor, x + width / 2, y + height / 2 + 1);
    }
    for (const piece of piecesOf(state.focus)) mark(piece, null, FOCUS, 3);
    for (const piece of piecesOf(this.lit)) mark(piece, null, LIT, 3);
  }

  // The camera moves along the variables only.

  move(scale, offset) {
    this.camera = { scale, offset: Math.min(0, Math.max(this.along * (1 - scale), offset)) };
    this.element.classList.toggle("cropped", scale > 1);
    this.draw();
  }

  fit() {
    this.move(1, 0);
  }

  zoom(factor, x = this.along / 2, y = this.along / 2) {
    const [{ scale, offset }, at] = [this.camera, this.tall ? y : x];
    const next = Math.max(1, Math.min(2000, scale * factor ** 2));
    this.move(next, at - ((at - offset) * next) / scale);
  }

  pan(dx, dy) {
    this.move(this.camera.scale, this.camera.offset + (this.tall ? dy : dx));
  }

  // Pointing and picking

  idAt({ offsetX, offsetY }) {
    const { bars, first, ends, upright } = this.map.layout;
    const [along, across] = this.tall ? [offsetY, offsetX] : [offsetX, offsetY];
    const [column, row] = [(along - this.camera.offset) / this.step, Math.floor(across / this.row)];
    const bar = bars.findIndex(([start, stop, its]) => its === row && start <= column && column < stop);
    if (bar < 0) return undefined;
    const [at, top, length, breadth] = this.span(bar);
    const share = upright ? (across - top) / breadth : (along - at) / length;
    let piece = first[bar];
    while (piece + 1 < first[bar + 1] && ends[piece] < share) piece++;
    return this.ids[piece];
  }

  open(id) {
    const { send } = this.stage.host;
    const [{ action, layout }, piece] = [this.map, this.pieces.get(id)];
    if (piece === undefined) return this.stage.pop();
    if (send && action) return send({ ...action, value: [...action.value, layout.nodes[piece], 0] }, []);
    const card = this.stage.walkthrough.details[id] ?? { title: "On the map", blocks: [this.describe(piece)] };
    this.stage.pop(card, this, this.canvas.getBoundingClientRect().x + this.box(piece)[0]);
  }

  // The keyboard picks the pieces from the root down, one bar at a time.
  pick(direction) {
    const { first } = this.map.layout;
    this.reading ??= this.map.layout.bars.map((_, bar) => this.ids.slice(first[bar], first[bar + 1])).reverse().flat();
    this.picked = this.after(this.reading, direction);
    const at = this.box(this.pieces.get(this.picked))[+this.tall];
    if (at < 0 || at > this.along - 10) this.move(this.camera.scale, this.camera.offset + this.along / 2 - at);
    this.stage.point(this.picked);
  }
}

// Put each variable's name next to its leaf. A name that would cover a bar or another name is left out.
function placeNames(panel) {
  const { pen, type, tall, step, row, camera } = panel;
  const { bars, names, length } = panel.map.layout;
  const taken = new Float32Array(Math.ceil(panel.along) + 1);
  const leaves = bars.slice(0, names.length).sort((a, b) => a[0] - b[0]);
  const ends = Array(length).fill(row);
  for (const [start, , depth] of leaves) ends[start] = (depth + 1) * row;
  taken.forEach((_, at) => (taken[at] = ends[Math.floor((at - camera.offset) / step)] ?? 0));
  const labels = [];
  pen.font = panel.font;
  for (const [start, , depth, , leaf] of leaves) {
    const [middle, name] = [camera.offset + (start + 0.5) * step, names[leaf]];
    if (middle < 0 || middle > panel.along) continue;
    const ways = !tall && name.includes(" = ") ? [name.split(/ (?== )/), [name]] : [[name]];
    for (const lines of ways) {
      const widths = lines.map((line) => pen.measureText(line).width);
      const [along, across] = tall ? [type, widths[0] + 3] : [Math.max(...widths) + 7, lines.length * (type + 1)];
      const from = Math.round(Math.max(0, Math.min(panel.along - along, middle - along / 2)));
      const beyond = Math.max(...taken.subarray(from + 1, from + along - 1));
      const crossed = taken[Math.round(middle)] > (depth + 1) * row + 1;
      if (crossed || beyond + across > panel.across || beyond > (depth + 1) * row + (tall ? 1 : type + 3)) continue;
      taken.fill(beyond + across, from, from + along);
      const leader = [middle, (depth + 1) * row, 0.5, beyond - (depth + 1) * row];
      labels.push(...lines.map((line, at) => (tall
        ? [line, beyond + 2, from + along / 2 + 1]
        : [line, from + (along - widths[at]) / 2, beyond + (at + 0.5) * (type + 1) + 1, !at && leader])));
      break;
    }
  }
  return labels;
}
