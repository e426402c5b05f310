// The player: frames over drawings. It knows no algorithm, and runs in Streamlit or in a file of its own.

const SECONDS_A_STEP = 2;
const SPEEDS = [0.5, 1, 2, 4, 10];

class Player {
  // The host may give: onStep(step), send(action, chosen), and page(), the text of the file to download.
  constructor(parent, host = {}) {
    this.host = host;
    const options = (name, entries, value) => Object.assign(
      make("select", { ariaLabel: name, title: name }, ...entries.map(([key, text]) => new Option(text, key))),
      { value },
    );
    this.toggle = iconButton("play", "Play", () => this.play(!this.timer));
    this.toggle.classList.add("primary");
    this.scrubber = make("input.scrubber", { type: "range", min: 0, ariaLabel: "Step" });
    this.scrubber.oninput = () => this.seek(this.scrubber.valueAsNumber);
    this.counter = make("span.counter");
    this.stride = options("Size of a step", [["fine", "Fine steps"], ["coarse", ""]], "fine");
    this.speed = options("Speed", SPEEDS.map((speed) => [speed, `${speed}×`]), 1);
    this.sentence = make("p.sentence", { ariaLive: "polite" });
    this.actions = make("div.actions");
    this.main = make("div.main");
    this.corner = make("div.corner");
    this.code = make("ol.code", { ariaLabel: "Pseudocode" });
    this.side = make("aside.side", {}, this.corner, this.code);
    this.element = make("div.player", {},
      make("div.bar", {},
        make("div.transport", {},
          iconButton("first", "First", () => this.seek(0)),
          iconButton("back", "Back", () => this.seek(this.next(-1))),
          this.toggle,
          iconButton("forward", "Forward", () => this.seek(this.next(1))),
          iconButton("last", "Last", () => this.seek(Infinity)),
          this.scrubber, this.counter, this.stride, this.speed),
        iconButton("present", "Present", () => this.present()),
        host.page && iconButton("download", "Download this walkthrough", () => this.download())),
      make("div.caption", {}, this.sentence, this.actions),
      make("div.stage", {}, this.main, this.side));
    parent.append(this.element);
    this.listen();
  }

  load(walkthrough, step) {
    this.play(false);
    this.unreport();
    this.walkthrough = walkthrough;
    this.drawings = new Map();
    this.staged = this.alone = null;
    const { frames, views, pseudocode, coarse } = walkthrough;
    const seen = new Set();
    this.hiddenAtFirst = [];
    for (const { show = [], hide = [] } of frames) {
      for (const id of hide) seen.add(id);
      for (const id of show) if (!seen.has(id)) this.hiddenAtFirst.push(id);
    }
    this.scrubber.max = frames.length - 1;
    this.stride.options[1].text = `By ${coarse}`;
    this.stride.hidden = !frames.some((frame) => frame.major);
    this.code.replaceChildren(...pseudocode.map(
      (line) => make("li", { style: `--indent: ${line.search(/\S/)}` }, line.trimStart()),
    ));
    this.sideless = !pseudocode.length && !frames.some((frame) => frame.card)
      && Object.values(views).every((view) => view.width);
    this.element.classList.toggle("still", frames.length === 1);
    this.element.ariaLabel = walkthrough.title;
    this.element.role = "region";
    this.go(step < 0 ? frames.length + step : step);
  }

  // What the frames up to `step` leave behind.
  replay(step) {
    const { frames, views } = this.walkthrough;
    const state = { views: Object.keys(views), hidden: new Set(this.hiddenAtFirst), marks: {}, badges: {} };
    for (const frame of frames.slice(0, step + 1)) {
      state.views = frame.views ?? state.views;
      for (const id of frame.hide ?? []) state.hidden.add(id);
      for (const id of frame.show ?? []) state.hidden.delete(id);
      Object.assign(state.marks, frame.marks);
      Object.assign(state.badges, frame.badges);
    }
    return state;
  }

  go(step) {
    const { frames } = this.walkthrough;
    this.step = Math.max(0, Math.min(frames.length - 1, step));
    const frame = frames[this.step];
    this.state = this.replay(this.step);
    this.scrubber.value = this.step;
    this.counter.textContent = `${this.step + 1} / ${frames.length}`;
    this.sentence.textContent = frame.text ?? "";
    this.actions.replaceChildren(...(frame.actions ?? []).map((action) => drawAction(action, this.host.send)));
    this.sentence.classList.remove("long");
    this.sentence.classList.toggle("long", this.sentence.scrollHeight > this.sentence.clientHeight + 2);
    [...this.code.children].forEach((line, at) => (line.ariaCurrent = at === frame.line ? "step" : null));
    this.popup?.remove();
    this.card?.remove();
    this.stage(this.state.views);
    this.side.hidden = this.sideless || (!!this.staged[this.alone] && !frame.card);
    if (frame.card) this.corner.append((this.card = drawCard(frame.card, this.host.send)));
    // A card that needs the room leaves only the current line of the pseudocode.
    this.side.classList.remove("crowded");
    if (frame.card) this.side.classList.toggle("crowded", this.card.scrollHeight > this.card.clientHeight);
    for (const drawing of this.staged) drawing.paint(this.state, frame.focus ?? []);
  }

  stage(keys) {
    const { views } = this.walkthrough;
    for (const key of keys) if (!this.drawings.has(key)) this.drawings.set(key, new Drawing(views[key], this));
    this.staged = keys.map((key) => this.drawings.get(key));
    const alone = this.staged[this.alone];
    const wide = (at) => (alone ? at === this.alone : views[keys[at]].width);
    for (const [parent, wanted] of [[this.main, true], [this.corner, false]]) {
      const elements = this.staged.filter((_, at) => !!wide(at) === wanted && (wanted || !alone))
        .map((drawing) => drawing.element);
      // Drawings that stay are left in place, and so keep the keyboard's focus.
      for (const child of [...parent.children]) if (!elements.includes(child)) child.remove();
      elements.forEach((each, at) => parent.children[at] === each || parent.insertBefore(each, parent.children[at]));
    }
  }

  enlarge(drawing) {
    this.alone = this.staged[this.alone] ? null : this.staged.indexOf(drawing);
    this.go(this.step);
  }

  next(direction) {
    const { frames } = this.walkthrough;
    const coarse = this.stride.value === "coarse" && !this.stride.hidden;
    let step = this.step + direction;
    while (coarse && frames[step] && !frames[step].major) step += direction;
    return step;
  }

  seek(step) {
    this.go(step);
    this.play(false);
    this.report();
  }

  report() {
    this.unreport();
    this.settling = setTimeout(() => this.flush(), 600);
  }

  unreport() {
    clearTimeout(this.settling);
    this.settling = null;
  }

  flush() {
    if (this.settling) this.host.onStep?.(this.step);
    this.unreport();
  }

  play(on) {
    this.unreport();
    clearTimeout(this.timer);
    const wasOn = this.timer;
    this.timer = null;
    if (!on !== !wasOn) setIcon(this.toggle, on ? "pause" : "play", on ? "Pause" : "Play");
    if (!on) return wasOn && this.report();
    const last = this.walkthrough.frames.length - 1;
    this.go(this.step === last ? 0 : this.next(1));
    this.timer = setTimeout(
      () => this.play(this.step < last && this.element.isConnected),
      this.step < last ? (1000 * SECONDS_A_STEP) / this.speed.value : 0,
    );
  }

  // Pointing and clicking

  opens(id) {
    return id in this.walkthrough.details || (id in this.walkthrough.clicks && !!this.host.send);
  }

  knows(id) {
    return this.opens(id) || id in this.walkthrough.links;
  }

  point(id) {
    const ids = id ? [id, ...(this.walkthrough.links[id] ?? [])] : [];
    for (const drawing of this.staged) drawing.light(ids);
  }

  open(id, drawing) {
    const { details, clicks } = this.walkthrough;
    this.popup?.remove();
    if (clicks[id]) this.host.send?.(clicks[id], []);
    if (!details[id]) return;
    this.popup = drawCard(details[id], this.host.send);
    this.popup.classList.add("popup");
    this.popup.role = "status";
    this.popup.append(iconButton("close", "Close", () => (this.popup.remove(), drawing.canvas.focus())));
    // The card takes the side of the drawing where the node is not.
    const [node, frame] = [drawing.parts.get(id)[0], drawing.canvas].map((each) => each.getBoundingClientRect());
    this.popup.classList.toggle("left", node.x + node.width / 2 > frame.x + frame.width / 2);
    drawing.canvas.after(this.popup);
  }

  listen() {
    const onKey = (event) => {
      if (!this.element.isConnected) return document.removeEventListener("keydown", onKey);
      const path = event.composedPath();
      const [target] = path;
      const mine = path.includes(this.element) || this.element.matches(":fullscreen");
      // Keys pressed outside any control go to the first player that has steps.
      const stray = !mine && !path.some((each) => each.matches?.(
        ".player, input, textarea, select, [role=slider], [role=tab], [role=radio], [role=dialog], [role=grid]"));
      if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
      if (mine && event.key === "Escape") this.popup?.remove();
      if (this.walkthrough.frames.length === 1 || !(stray || (mine && !target.matches("select")))) return;
      const back = () => this.seek(this.next(-1));
      const forward = () => this.seek(this.next(1));
      const act = { ArrowLeft: back, ArrowRight: forward }[event.key] ?? (mine && {
        PageUp: back,
        PageDown: forward,
        Home: () => this.seek(0),
        End: () => this.seek(Infinity),
        f: () => this.present(),
        " ": !target.matches("button, [type=checkbox]") && (() => this.play(!this.timer)),
      }[event.key]);
      if (!act) return;
      event.preventDefault();
      act();
    };
    // A step must reach the page before whatever the user does there next, or it would undo it.
    const onOutside = (event) => {
      if (!this.element.isConnected) document.removeEventListener(event.type, onOutside, true);
      else if (!event.composedPath().includes(this.element) && !event.key?.startsWith("Arrow")) this.flush();
    };
    for (const type of ["pointerdown", "keydown", "focusin"]) document.addEventListener(type, onOutside, true);
    document.addEventListener("keydown", onKey);
    this.element.tabIndex = -1;
  }

  present() {
    if (document.fullscreenElement) document.exitFullscreen();
    else this.element.requestFullscreen().then(() => this.element.focus());
  }

  matchTheme() {
    const [red, green, blue] = getComputedStyle(this.element).color.match(/[\d.]+/g).map(Number);
    this.element.classList.toggle("dark", red + green + blue > 384);
  }

  download() {
    const href = URL.createObjectURL(new Blob([this.host.page()], { type: "text/html" }));
    make("a", { href, download: "walkthrough.html" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

function playOffline(walkthrough) {
  const player = new Player(document.body);
  document.title = walkthrough.title;
  player.load(walkthrough, 0);
  player.matchTheme();
  matchMedia("(prefers-color-scheme: dark)").onchange = () => player.matchTheme();
}
