// The player: it steps through frames, and hands each to the stage.
// It knows no algorithm, and runs in Streamlit or in a file of its own.

const SECONDS_A_STEP = 2;
const SPEEDS = [0.5, 1, 2, 4, 10];

class Player {
  // The host may give onStep(step), send(action, chosen) and download(). With `hasKeys` it handles the keyboard itself.
  constructor(parent, host = {}) {
    this.host = host;
    const options = (name, entries, value) => Object.assign(
      make("select", { ariaLabel: name, title: name }, ...entries.map(([key, text]) => new Option(text, key))),
      { value },
    );
    this.toggle = iconButton("play", "Play", () => (this.play(!this.timer), this.flush()));
    this.toggle.classList.add("primary");
    this.scrubber = make("input.scrubber", { type: "range", min: 0, ariaLabel: "Step" });
    this.scrubber.oninput = () => this.seek(this.stops[this.scrubber.valueAsNumber]);
    this.counter = make("span.counter");
    this.stride = options("Size of a step", [["main", "Steps that matter"], ["fine", "Fine steps"], ["coarse", ""]], "main");
    this.stride.oninput = () => {
      this.wanted = this.stride.value;
      this.seek(this.stops.findLast((step) => step <= this.step));
    };
    this.speed = options("Speed", SPEEDS.map((speed) => [speed, `${speed}×`]), 1);
    this.sentence = make("p.sentence", { ariaLive: "polite" });
    this.actions = make("div.actions");
    this.stage = new Stage(host);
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
        host.download && iconButton("download", "Download a figure or this walkthrough", host.download)),
      make("div.caption", {}, this.sentence, this.actions),
      this.stage.element);
    parent.append(this.element);
    if (!host.hasKeys) listenToKeys(this);
  }

  load(walkthrough, step) {
    this.play(false);
    this.unreport();
    this.walkthrough = walkthrough;
    this.stage.load(walkthrough);
    const { frames, coarse } = walkthrough;
    const seen = new Set();
    this.hiddenAtFirst = [];
    for (const { show = [], hide = [] } of frames) {
      for (const id of hide) seen.add(id);
      for (const id of show) if (!seen.has(id)) this.hiddenAtFirst.push(id);
    }
    const [main, , byMajor] = this.stride.options;
    byMajor.text = `By ${coarse}`;
    main.hidden = main.disabled = !frames.some((frame) => frame.minor);
    byMajor.hidden = byMajor.disabled = !frames.some((frame) => frame.major);
    this.stride.hidden = main.hidden && byMajor.hidden;
    this.stride.value = this.wanted ?? "main";
    if (this.stride.selectedOptions[0].hidden) this.stride.value = "fine";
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
    if (frame.minor) this.stride.value = "fine";
    const { stops } = this;
    Object.assign(this.scrubber, { max: stops.length - 1, value: stops.indexOf(this.step) });
    this.counter.textContent = `${stops.indexOf(this.step) + 1} / ${stops.length}`;
    this.sentence.textContent = [frame.text, this.host.send && frame.hint].filter(Boolean).join(" ");
    this.actions.replaceChildren(...(frame.actions ?? []).map((action) => drawAction(action, this.host.send)));
    this.sentence.classList.remove("long");
    this.sentence.classList.toggle("long", this.sentence.scrollHeight > this.sentence.clientHeight + 2);
    const { focus = [], line, card } = frame;
    this.stage.show({ ...this.replay(this.step), step: this.step, focus, line, card });
  }

  next(direction) {
    const { frames } = this.walkthrough;
    const stops = this.stops.filter((step) => this.stride.value !== "coarse" || frames[step].major);
    const found = direction > 0 ? stops.find((step) => step > this.step) : stops.findLast((step) => step < this.step);
    return found ?? direction * Infinity;
  }

  // The frames that the counter counts.
  get stops() {
    return this.walkthrough.frames.flatMap((frame, step) => (frame.minor && this.stride.value !== "fine" ? [] : [step]));
  }

  seek(step) {
    this.go(step);
    this.play(false);
    this.report();
  }

  // The page hears of a step once it has settled, and during playback about once a second.
  report() {
    if (!this.timer) this.unreport();
    this.settling ??= setTimeout(() => this.flush(), this.timer ? 1000 : 600);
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
    this.report();
  }

  present() {
    // Course cancels this event, and presents the whole lesson instead.
    if (!this.element.dispatchEvent(new Event("present", { bubbles: true, composed: true, cancelable: true }))) return;
    if (document.fullscreenElement) document.exitFullscreen();
    else this.element.requestFullscreen().then(() => this.element.focus());
  }

  matchTheme() {
    const [red, green, blue] = getComputedStyle(this.element).color.match(/[\d.]+/g).map(Number);
    this.element.classList.toggle("dark", red + green + blue > 384);
  }
}

function playOffline(walkthrough) {
  const player = new Player(document.body);
  document.title = walkthrough.title;
  player.load(walkthrough, 0);
  player.matchTheme();
  matchMedia("(prefers-color-scheme: dark)").onchange = () => player.matchTheme();
}
