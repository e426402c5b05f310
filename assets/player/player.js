// The player: it steps through frames, and hands each to the stage.
// It knows no algorithm, and runs in Streamlit or in a file of its own.

const SECONDS_A_STEP = 2;
const SPEEDS = [0.5, 1, 2, 4, 10];

class Player {
  // The host is the page around the player. It may give the functions onStep(step), send(action, chosen) and
  // download(). If it sets `hasKeys`, it handles the keyboard itself.
  constructor(parent, host = {}) {
    this.host = host;
    this.back = iconButton("back", "Back", () => this.seek(this.next(-1)));
    this.toggle = iconButton("play", "Play", () => (this.play(!this.timer), this.flush()));
    this.toggle.classList.add("primary");
    this.scrubber = make("input.scrubber", { type: "range", min: 0, ariaLabel: "Step" });
    this.scrubber.oninput = () => this.seek(this.stops[this.scrubber.valueAsNumber]);
    this.counter = make("span.counter");
    this.sentence = make("p.sentence", { ariaLive: "polite" });
    this.actions = make("div.actions");
    this.stage = new Stage(host);
    this.element = make("div.player", {},
      make("div.bar", {},
        make("div.transport", {},
          this.back, this.toggle,
          iconButton("forward", "Forward", () => this.seek(this.next(1))),
          this.scrubber, this.counter),
        iconButton("present", "Present", () => this.present()),
        ...this.makeMenu()),
      make("div.caption", {}, this.sentence, this.actions),
      this.stage.element);
    parent.append(this.element);
    if (!host.hasKeys) listenToKeys(this);
  }

  // The controls that are seldom needed. Returns the button that opens their menu, and the menu.
  makeMenu() {
    const select = (entries, value) => Object.assign(
      make("select", {}, ...entries.map(([key, text]) => new Option(text, key))),
      { value },
    );
    this.stride = select([["main", "Steps that matter"], ["fine", "Every step"], ["coarse", ""]], "main");
    this.stride.ariaLabel = "Steps to show";
    this.stride.oninput = () => {
      this.chosenStride = this.stride.value;
      this.seek(this.stops.findLast((step) => step <= this.step));
    };
    this.speed = select(SPEEDS.map((speed) => [speed, `${speed}×`]), 1);
    this.speed.ariaLabel = "Speed";
    const item = (name, act) => make("button", { onclick: () => (menu.hidePopover(), act()) }, name);
    const menu = make("div.menu", { popover: "auto" },
      make("div.stepping", {}, item("First step", () => this.seek(0)), item("Last step", () => this.seek(Infinity))),
      make("label.stepping", {}, this.stride.ariaLabel, this.stride),
      make("label.stepping", {}, this.speed.ariaLabel, this.speed),
      this.host.download && make("div.download", {}, item("Download a figure…", this.host.download)));
    const button = iconButton("more", "Playback options", () => {
      const { bottom, right } = button.getBoundingClientRect();
      Object.assign(menu.style, { top: `${bottom + 4}px`, right: `${Math.max(4, innerWidth - right)}px` });
    });
    button.classList.add("opens-menu");
    button.popoverTargetElement = menu;
    return [button, menu];
  }

  load(walkthrough, step) {
    this.play(false);
    this.cancelReport();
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
    byMajor.text = `One ${coarse} at a time`;
    main.hidden = main.disabled = !frames.some((frame) => frame.minor);
    byMajor.hidden = byMajor.disabled = !frames.some((frame) => frame.major);
    this.stride.parentNode.hidden = main.hidden && byMajor.hidden;
    this.stride.value = this.chosenStride ?? "main";
    if (this.stride.selectedOptions[0].hidden) this.stride.value = "fine";
    this.element.classList.toggle("still", frames.length === 1);
    this.element.ariaLabel = walkthrough.title;
    this.element.role = "region";
    this.go(step < 0 ? frames.length + step : step);
  }

  // Which views, hidden parts, marks and badges are in force after the frames up to `step`.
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
    // There is nothing before the first step, so a newcomer sees only the ways forward.
    if (!this.step && this.back.matches(":focus")) this.toggle.focus();
    this.back.style.visibility = this.step ? "" : "hidden";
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

  // The numbers of the frames at which the player stops.
  get stops() {
    return this.walkthrough.frames.flatMap((frame, step) => (frame.minor && this.stride.value !== "fine" ? [] : [step]));
  }

  seek(step) {
    this.go(step);
    this.play(false);
    this.report();
  }

  // Tell the page which step is shown: once the user has stopped stepping, or about once a second during playback.
  report() {
    if (!this.timer) this.cancelReport();
    this.reportTimer ??= setTimeout(() => this.flush(), this.timer ? 1000 : 600);
  }

  cancelReport() {
    clearTimeout(this.reportTimer);
    this.reportTimer = null;
  }

  // Send a pending report at once.
  flush() {
    if (this.reportTimer) this.host.onStep?.(this.step);
    this.cancelReport();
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
