// The player as a Streamlit component. The widget puts the player's script and fillWindow before this.

// Streamlit calls this on every change of data or theme, and keeps the parent element in between.
export default function mount({ parentElement, data, setTriggerValue }) {
  if (!parentElement.player) {
    const download = () => {
      if (document.fullscreenElement) document.exitFullscreen(); // Otherwise the page's dialog would stay hidden.
      parentElement.trigger("download", [parentElement.player.step]);
    };
    parentElement.player = new Player(parentElement, { download });
    fillWindow(parentElement.player.element);
  }
  const { player } = Object.assign(parentElement, { trigger: setTriggerValue });
  player.element.style.setProperty("--height", data.height ? `${data.height}px` : "var(--rest)");
  player.host.onStep = data.reports ? (step) => setTriggerValue("step", [step, player.jumps]) : null;
  const send = ({ name, value }, chosen) => {
    player.cancelReport(); // Otherwise this step would be reported for the walkthrough that comes next.
    setTriggerValue("action", { name, value, chosen });
  };
  player.host.send = data.acts ? send : null;
  player.matchTheme();
  // `jumps` counts how often the page has sent the player to a step. If it is unchanged, the player stays put.
  if (player.jumps === data.jumps) return;
  player.jumps = data.jumps;
  player.cancelReport();
  if (player.text === data.walkthrough) player.go(data.step < 0 ? Infinity : data.step);
  else player.load(JSON.parse((player.text = data.walkthrough)), data.step);
}
