// The player as a Streamlit component. The widget puts the player's script and AROUND before this.

// Keeps --rest at the height between the element and the foot of the window, unless it starts far down the page.
function fillWindow(element) {
  const ancestors = [];
  for (let up = element; up; up = up.parentElement ?? up.getRootNode().host) ancestors.push(up);
  const observer = new ResizeObserver(() => requestAnimationFrame(() => {
    if (!element.isConnected) observer.disconnect();
    if (document.fullscreenElement) return;
    const top = ancestors.reduce((sum, up) => sum + up.scrollTop, element.getBoundingClientRect().top);
    const rest = `max(26rem, 100vh - ${Math.round(top) + 10}px)`;
    element.style.setProperty("--rest", top < innerHeight * 0.6 ? rest : "80vh");
  }));
  element.style.setProperty("--rest", "70vh");
  // Whatever moves the element also resizes something that holds it.
  for (const up of ancestors) observer.observe(up);
}

// Streamlit calls this on every change of data or theme, and keeps the parent element in between.
export default function mount({ parentElement, data, setTriggerValue }) {
  if (!parentElement.player) {
    parentElement.player = new Player(parentElement, { page: () => AROUND.join(parentElement.player.text) });
    fillWindow(parentElement.player.element);
  }
  const { player } = parentElement;
  player.element.style.setProperty("--height", data.height ? `${data.height}px` : "var(--rest)");
  player.host.onStep = data.reports ? (step) => setTriggerValue("step", step) : null;
  const send = ({ name, value }, chosen) => {
    player.unreport(); // or the step left behind would be reported for whatever comes next
    setTriggerValue("action", { name, value, chosen });
  };
  player.host.send = data.acts ? send : null;
  player.matchTheme();
  if (player.jumps === data.jumps) return;
  player.jumps = data.jumps;
  if (player.text === data.walkthrough) player.go(data.step < 0 ? Infinity : data.step);
  else player.load(JSON.parse((player.text = data.walkthrough)), data.step);
}
