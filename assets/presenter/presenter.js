// Presents a talk: one clicker goes through every stop of every slide (psdd_core/teaching/slides.py).
// The app hands over the slides one at a time, and an offline file has them all from the start.

class Presenter {
  // `outline` has the talk's title and its moments' titles.
  // The host may give onMove(), which is called on arriving at another moment, and close() and tryIt().
  constructor(parent, outline, host = {}) {
    Object.assign(this, { outline, host, slides: [], moment: 0, stop: 0 });
    this.back = iconButton("back", "Back", () => this.advance(-1));
    this.forward = make("button.next", { onclick: () => this.advance(1) }, "Next");
    const entries = outline.titles.map((title, at) => new Option(`${at + 1} / ${outline.titles.length} · ${title}`, at));
    this.contents = make("select", { ariaLabel: "Moment" }, ...entries);
    this.contents.onchange = () => (this.go(this.contents.selectedIndex, 0), this.element.focus());
    this.counter = make("span.steps", { role: "status" });
    this.tryIt = make("button.try", { onclick: () => host.tryIt(), hidden: true }, "Try it yourself");
    this.words = make("div.words", { ariaLive: "polite" });
    this.facts = make("p.facts");
    this.show = make("div.show", {}, this.facts);
    this.progress = make("div.progress");
    const controls = make("nav.controls", { ariaLabel: "Talk" },
      this.contents, this.counter, this.tryIt,
      document.fullscreenEnabled && iconButton("present", "Full screen", () => this.toggleFullScreen()),
      host.close && iconButton("close", "Close the talk", () => this.close()),
      this.back, this.forward);
    this.element = make("div.presenter", { tabIndex: -1, role: "region", ariaLabel: outline.title },
      make("div.slide", {}, this.words, this.show), this.progress, controls);
    parent.append(this.element);
    this.player = new Player(this.show, { hasKeys: true });
    new ResizeObserver(() => this.fitWords()).observe(this.element);
    this.listenToKeys();
    this.element.focus();
  }

  // The slide to fetch next: the one on screen, and then its neighbours, so that a click need not wait.
  get missing() {
    const near = [this.moment, this.moment + 1, this.moment - 1];
    return near.find((at) => at >= 0 && at < this.outline.titles.length && !this.slides[at]) ?? null;
  }

  receive(moment, slide) {
    this.slides[moment] = slide;
    if (moment === this.moment) this.paint();
  }

  // A stop of Infinity is the moment's last.
  go(moment, stop) {
    const hasMoved = moment !== this.moment;
    Object.assign(this, { moment, stop });
    this.paint();
    if (hasMoved) this.host.onMove?.();
  }

  advance(direction) {
    const slide = this.slides[this.moment];
    const [stop, moment] = [this.stop + direction, this.moment + direction];
    // While a slide is on its way, a click forward would skip it unseen.
    if (!slide && direction > 0) return;
    if (slide && stop >= 0 && stop < slide.stops.length) this.go(this.moment, stop);
    else if (moment >= 0 && moment < this.outline.titles.length) this.go(moment, direction > 0 ? 0 : Infinity);
  }

  paint() {
    const { titles } = this.outline;
    const slide = this.slides[this.moment];
    this.element.ariaBusy = !slide;
    this.contents.value = this.moment;
    const stops = slide?.stops ?? [[null, 0, false]];
    if (slide) this.stop = Math.min(this.stop, stops.length - 1);
    const [show, step, isAnswered] = stops[slide ? this.stop : 0];
    this.counter.textContent = !slide ? "Working…" : stops.length > 1 ? `Step ${this.stop + 1} of ${stops.length}` : "";
    const done = this.moment + (slide ? (this.stop + 1) / stops.length : 0);
    this.progress.style.width = `${(100 * done) / titles.length}%`;
    this.back.disabled = this.moment === 0 && this.stop === 0;
    this.paintForward(done === titles.length);
    this.tryIt.hidden = !(this.host.tryIt && (slide?.page || slide?.hasControls));
    this.element.classList.toggle("beside", Boolean(slide?.hasWordsBeside));
    this.element.classList.toggle("answered", isAnswered);
    this.element.classList.toggle("only-words", Boolean(slide) && show === null);
    this.show.hidden = show === null;
    if (this.worded !== (slide ?? this.moment)) this.paintWords(slide);
    if (show === null) return;
    this.facts.textContent = slide.facts[show];
    if (this.player.walkthrough === slide.walkthroughs[show]) this.player.go(step);
    else this.player.load(slide.walkthroughs[show], step);
    this.player.matchTheme();
  }

  // At the end the button closes the talk. The clicker does not, since one click too many is common.
  paintForward(isAtEnd) {
    this.forward.textContent = isAtEnd ? "Done" : "Next";
    this.forward.disabled = isAtEnd && !this.host.close;
    this.forward.onclick = () => (isAtEnd ? this.close() : this.advance(1));
  }

  // The HTML comes from our own Markdown renderer, which has escaped whatever else the author wrote.
  paintWords(slide) {
    this.worded = slide ?? this.moment;
    const part = (name) => slide?.[name] && make(`div.${name}`, { innerHTML: slide[name] });
    this.words.replaceChildren(...[
      make("h2", {}, this.outline.titles[this.moment]),
      part("text"), part("task"), part("answer"),
      slide?.problem && make("p.problem", { role: "alert" }, slide.problem),
    ].filter(Boolean));
    this.words.parentNode.scrollTop = 0;
    this.fitWords();
  }

  // Long words get smaller type rather than a scroll bar, which a clicker cannot move.
  fitWords() {
    for (let scale = 1; scale > 0.55; scale -= 0.04) {
      this.words.style.setProperty("--scale", scale);
      if (this.words.scrollHeight <= this.words.clientHeight + 1) break;
    }
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    // A browser refuses unless the user has just clicked, and the talk then simply fills the window.
    else document.documentElement.requestFullscreen?.().catch(() => {});
  }

  close() {
    if (document.fullscreenElement) document.exitFullscreen();
    this.host.close?.();
  }

  listenToKeys() {
    const stop = new AbortController();
    document.addEventListener("keydown", (event) => {
      if (!this.element.isConnected) return stop.abort();
      const [target] = event.composedPath();
      if (event.ctrlKey || event.metaKey || event.altKey || target === this.contents) return;
      const [back, forward] = [() => this.advance(-1), () => this.advance(1)];
      const act = {
        ArrowLeft: back,
        PageUp: back,
        ArrowRight: forward,
        PageDown: forward,
        " ": !target.matches("button") && forward,
        Home: () => this.go(0, 0),
        End: () => this.go(this.outline.titles.length - 1, Infinity),
        f: () => this.toggleFullScreen(),
        // Many clickers have a button that sends F5, which would load the page again.
        F5: () => document.fullscreenElement || this.toggleFullScreen(),
        Escape: () => (this.player.stage.popup?.isConnected ? this.player.stage.popup.remove() : this.close()),
      }[event.key];
      if (!act) return;
      event.preventDefault();
      act();
    }, { capture: true, signal: stop.signal });
  }
}

function presentOffline(outline, slides) {
  document.title = outline.title;
  const presenter = new Presenter(document.body, outline);
  slides.forEach((slide, moment) => presenter.receive(moment, slide));
  matchMedia("(prefers-color-scheme: dark)").onchange = () => presenter.player.matchTheme();
}
