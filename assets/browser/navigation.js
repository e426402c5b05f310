// What the server cannot see of moving between addresses. Streamlit calls this again whenever the data changes,
// which is the number of entries that the server has taken from input boxes.

const LONGEST_WAIT = 3000;

export default function mount({ data, setTriggerValue }) {
  const typing = (window.typing ??= { taken: data, pending: false, link: null });
  const listening = new AbortController();
  const listen = (type, listener) => addEventListener(type, listener, { capture: true, signal: listening.signal });

  // Back and Forward look to the server like a click that was sent just before the address changed.
  listen("popstate", () => setTriggerValue("visited", Object.fromEntries(new URLSearchParams(location.search))));

  // A page switch drops what the same click commits, so it waits until the server has that.
  const proceed = () => {
    const { link } = typing;
    clearTimeout(typing.timer);
    Object.assign(typing, { taken: data, pending: false, link: null, before: null });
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
  // Escape closes a panel, and would drop what was typed there.
  listen("keydown", ({ key, target }) => {
    if (key === "Escape" && typing.pending && target.matches?.("input:not([role=combobox])")) target.blur();
  });
  if (typing.taken !== data) proceed();
  return () => listening.abort();
}
