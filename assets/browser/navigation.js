// Handles the parts of navigation that the server cannot see, such as Back and Forward.
// `taken` is the number of entries that the server has taken from input boxes. Streamlit calls this when it changes.

const LONGEST_WAIT = 3000;

export default function mount({ data: { taken }, setTriggerValue }) {
  const typing = (window.typing ??= { taken, pending: false, link: null });
  const listening = new AbortController();
  const listen = (type, listener) => addEventListener(type, listener, { capture: true, signal: listening.signal });

  // The server cannot tell Back or Forward from a click sent just before the address changed, so it is told.
  listen("popstate", () => setTriggerValue("visited", Object.fromEntries(new URLSearchParams(location.search))));

  // A page switch would drop text that the same click commits, so the switch waits until the server has the text.
  const proceed = () => {
    const { link } = typing;
    clearTimeout(typing.timer);
    Object.assign(typing, { taken, pending: false, link: null, before: null });
    link?.click();
  };
  listen("focusin", ({ target }) => (typing.before = target.value));
  listen("input", ({ target }) => {
    if (target.closest?.('[class*="st-key-input-"]')) typing.pending = target.value !== typing.before;
  });
  listen("click", (event) => {
    const link = event.target.closest?.('a[data-testid*="Nav"]');
    if (!link || !typing.pending || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    Object.assign(typing, { link, timer: setTimeout(proceed, LONGEST_WAIT) });
  });
  // A phone's menu would stay over the page that was picked from it.
  listen("click", ({ target, defaultPrevented }) => {
    if (defaultPrevented || !target.closest?.('[data-testid="stSidebarNavLink"]')) return;
    setTimeout(() => document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click());
  });
  // Plotly would take a swipe for a drag, and the page would not scroll. A tap still reaches it as a click.
  listen("touchstart", (event) => event.target.closest?.(".js-plotly-plot .draglayer") && event.stopPropagation());
  // Escape closes a panel, and would drop what was typed there.
  listen("keydown", ({ key, target }) => {
    if (key === "Escape" && typing.pending && target.matches?.("input:not([role=combobox])")) target.blur();
  });
  // In a lesson, the player's Present button presents the whole lesson.
  listen("present", (event) => {
    const button = document.querySelector(".st-key-present-lesson button");
    if (button) event.preventDefault();
    button?.click();
  });
  // Whoever turns the page at the foot of a lesson wants to read the next one from its top.
  listen("click", ({ target }) => {
    if (target.closest?.(".st-key-lesson-foot button")) target.closest('[data-testid="stMain"]').scrollTo(0, 0);
  });
  if (typing.taken !== taken) proceed();
  return () => listening.abort();
}
