// The arrow keys and a presenter's clicker step the player, unless the focused control needs those keys.

const TAKES_KEYS = "textarea, select, input:not([type=checkbox], [type=radio], [type=file]), [contenteditable], "
  + "[role=slider], [role=dialog], [role=grid], [role=listbox], [role=menu]";
const TAKES_ARROWS = "[role=tab], [role=radio], [type=radio]";

function listenToKeys(player) {
  const { element } = player;
  // A switch or a list that was reached with Tab needs the arrow keys. One that was clicked does not.
  let clicked = true;
  const onKey = (event) => {
    const path = event.composedPath();
    const [target] = path;
    const within = (selector) => path.some((each) => each.matches?.(selector));
    const inPlayer = path.includes(element) || element.matches(":fullscreen");
    if (event.key === "Tab") clicked = false;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") player.stage.popup?.remove();
    const { top, bottom } = element.getBoundingClientRect();
    const picked = clicked && target.matches?.("[role=combobox][aria-expanded=false]");
    const neededElsewhere = within(`.player, ${TAKES_KEYS}`) || (!clicked && within(TAKES_ARROWS));
    const inSight = bottom > 0 && top < innerHeight;
    const free = inPlayer ? !target.matches("select") : inSight && (picked || !neededElsewhere);
    const back = () => player.seek(player.next(-1));
    const forward = () => player.seek(player.next(1));
    const act = { ArrowLeft: back, ArrowRight: forward, PageUp: back, PageDown: forward }[event.key] ?? (inPlayer && {
      Home: () => player.seek(0),
      End: () => player.seek(Infinity),
      f: () => player.present(),
      " ": !target.matches("button, [type=checkbox]") && (() => player.play(!player.timer)),
    }[event.key]);
    if (!act || !free || player.walkthrough.frames.length === 1) return leave(event);
    event.preventDefault();
    event.stopPropagation();
    act();
  };
  // If the user turns to the rest of the page, such as Share, report the step that is on screen first.
  const leave = (event) => {
    if (event.composedPath().includes(element)) return;
    player.play(false);
    player.flush();
  };
  const listeners = { keydown: onKey, focusin: leave, pointerdown: (event) => ((clicked = true), leave(event)) };
  const stop = new AbortController();
  const guarded = (listener) => (event) => (element.isConnected ? listener(event) : stop.abort());
  for (const [type, listener] of Object.entries(listeners)) {
    document.addEventListener(type, guarded(listener), { capture: true, signal: stop.signal });
  }
  addEventListener("blur", guarded(() => player.flush()), { signal: stop.signal });
  // After a choice with the mouse, the arrow keys should step the player and not change the choice.
  for (const list of element.querySelectorAll("select")) list.onchange = () => clicked && element.focus();
  element.tabIndex = -1;
}
