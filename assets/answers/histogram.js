// The card of a number column with many bins. A click observes one bin. A drag or a Shift-click observes a range.

class HistogramCard extends ColumnCard {
  constructor(column, actions) {
    super(column, actions);
    const { widths, ticks } = column.histogram;
    this.buttons = widths.map((width, at) => {
      const button = make("button.bin", { tabIndex: -1, style: `flex-grow: ${width}` }, make("i"));
      // The pointer is handled on the whole plot, below. A click with no `detail` comes from the keyboard.
      button.onclick = (event) => event.detail || this.choose(at, at, event.shiftKey);
      button.onpointerenter = button.onfocus = () => this.readOut(at);
      return button;
    });
    this.plot = make("div.bins", {
      onpointerdown: (event) => this.startDrag(event),
      onpointermove: (event) => this.drag && this.showDrag([this.drag[0], this.binAt(event)]),
      onpointerup: (event) => this.endDrag(event),
      onpointercancel: () => this.showDrag(null),
    }, ...this.buttons);
    const labels = ticks.map(([position, label]) => make("span", { style: `left: ${100 * position}%` }, label));
    this.reading = make("p.reading", { ariaHidden: true });
    this.element.classList.add("histogram");
    this.element.append(this.plot, make("div.axis", { ariaHidden: true }, ...labels, this.reading));
  }

  // A bin's area is its probability, so its height is the probability divided by its width.
  show(column, clicks, showsPrior) {
    const { bars, histogram: { widths } } = column;
    // Marks from a handful of rows would dwarf the model's bins, so they are cut off at the top instead.
    const tallest = (bar) => Math.max(bar.probability, column.isGuess ? 0 : bar.frequency);
    this.scale = Math.max(...bars.map((bar, at) => tallest(bar) / widths[at]));
    this.paint(column, clicks, showsPrior, (button, bar, look) => {
      const height = (probability) => Math.min(probability / widths[bars.indexOf(bar)] / this.scale, 1);
      button.firstChild.style.setProperty("--length", { picked: 1, other: 0 }[look] ?? height(bar.probability));
      button.style.setProperty("--frequency", height(bar.frequency));
      button.classList.toggle("unseen", !bar.rows);
      button.ariaLabel = `${bar.label}: ${{ picked: "given", other: "excluded", impossible: "impossible" }[look] ?? bar.figure}`;
    });
    if (this.read !== undefined) this.readOut(this.read);
  }

  readOut(at) {
    const { frequency } = this.column.bars[at];
    const table = frequency === null || this.looks[at] ? "" : ` (table ${frequency.toFixed(3)})`;
    this.reading.textContent = this.buttons[at].ariaLabel + table;
    this.read = at;
  }

  binAt({ clientX }) {
    const at = this.buttons.findIndex((button) => clientX < button.getBoundingClientRect().right);
    return at < 0 ? this.buttons.length - 1 : at;
  }

  startDrag(event) {
    if (!this.actions || event.button) return;
    this.plot.setPointerCapture(event.pointerId);
    this.showDrag([this.binAt(event), this.binAt(event)]);
  }

  // `drag` holds the bin where the drag began and the bin under the pointer, or is null.
  showDrag(drag) {
    this.drag = drag;
    const isInside = (at) => Boolean(drag) && Math.min(...drag) <= at && at <= Math.max(...drag);
    this.buttons.forEach((button, at) => button.classList.toggle("dragged", isInside(at)));
    if (drag) this.readOut(drag[1]);
  }

  endDrag(event) {
    if (!this.drag) return;
    const [start] = this.drag;
    this.showDrag(null);
    this.choose(start, this.binAt(event), event.shiftKey);
  }

  // If `extending`, the range also covers the bins that are observed already.
  choose(start, end, extending) {
    const ends = [start, end];
    if (extending && this.looks.includes("other")) {
      const isInside = (look) => look !== "other";
      ends.push(this.looks.findIndex(isInside), this.looks.findLastIndex(isInside));
    }
    this.actions?.pickRange(this.column, Math.min(...ends), Math.max(...ends));
  }
}
