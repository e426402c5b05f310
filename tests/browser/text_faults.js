// Plays a walkthrough, and lists every text that covers another, is covered by a box, or leaves its own box.
(walkthrough) => {
  document.body.replaceChildren();
  const player = new Player(document.body, { send() {}, hasKeys: true });
  player.load(JSON.parse(walkthrough), 0);

  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const inside = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
  // The letters of a line leave some of its box empty.
  const letters = (text) => {
    const { left, right, top, bottom, height } = text.getBoundingClientRect();
    const [x, y] = [0.05 * height, 0.2 * height];
    return { left: left + x, right: right - x, top: top + y, bottom: bottom - y };
  };
  const owners = (element) => {
    const part = element.closest("[data-id]");
    return part ? [part.dataset.id, ...owners(part.parentNode)] : [];
  };

  // A drawing is laid out once, so each fault is found once, with the ids that must be shown for it to appear.
  const faultsOf = ({ svg }) => {
    const texts = [...svg.querySelectorAll("text")].filter((text) => text.textContent.trim());
    const boxes = [...svg.querySelectorAll(":is(.node, .node > g, .tag, .badge):not(.figure) > :is(rect, polygon, path, ellipse)")]
      .map((shape) => [shape, shape.getBoundingClientRect()]);
    const [places, frame, faults] = [texts.map(letters), svg.getBoundingClientRect(), []];
    texts.forEach((text, at) => {
      const add = (fault, other = text) => faults.push([`“${text.textContent}” ${fault}`, [text, other].flatMap(owners)]);
      if (!inside(places[at], frame)) add("leaves the drawing");
      texts.slice(0, at).forEach((other, to) => overlap(places[at], places[to]) && add(`covers “${other.textContent}”`, other));
      const owner = text.closest(".node, .tag, .badge");
      // An element has two boxes, and each box comes just before its text.
      const precedes = (shape) => shape.compareDocumentPosition(text) & Node.DOCUMENT_POSITION_FOLLOWING;
      const own = boxes.findLast(([shape]) => owner?.contains(shape) && precedes(shape));
      if (own && !inside(places[at], own[1])) add("leaves its box");
      for (const [shape, box] of boxes) {
        if (overlap(places[at], box) && !owner?.contains(shape) && !owner?.matches(".badge")) add("is under another box", shape);
      }
    });
    return faults;
  };

  const [known, found] = [new Map(), new Map()];
  player.walkthrough.frames.forEach((frame, step) => {
    const { views, hidden } = player.replay(step);
    if (frame.badges) known.clear();
    for (const swapped of views.some((key) => player.walkthrough.views[key].alternative) ? [false, true] : [false]) {
      const keys = views.map((key) => (swapped && player.walkthrough.views[key].alternative) || key);
      if (keys.some((key) => !known.has(key))) {
        player.stage.swapped = swapped;
        player.go(step);
        for (const panel of player.stage.staged) panel.svg?.classList.remove("glides");
        keys.forEach((key, at) => known.has(key) || known.set(key, player.stage.staged[at].svg ? faultsOf(player.stage.staged[at]) : []));
      }
      for (const key of keys) {
        for (const [fault, ids] of known.get(key)) {
          if (!found.has(fault) && !ids.some((id) => hidden.has(id))) found.set(fault, `step ${step}, ${key}: ${fault}`);
        }
      }
    }
  });
  return [...found.values()];
}
