// The presenter as a Streamlit component. Streamlit calls this function on every change of data or theme.

export default function mount({ parentElement, data, setTriggerValue }) {
  const report = (action = "") => {
    const { moment, missing } = parentElement.presenter;
    parentElement.trigger("report", { moment, missing, action });
  };
  parentElement.trigger = setTriggerValue;
  if (parentElement.talk !== data.talk) {
    parentElement.presenter?.element.remove();
    const host = { onMove: report, close: () => report("close"), tryIt: () => report("try") };
    Object.assign(parentElement, { talk: data.talk, jumps: null, presenter: new Presenter(parentElement, data.outline, host) });
    if (data.fullScreen && !document.fullscreenElement) parentElement.presenter.toggleFullScreen();
  }
  const { presenter } = parentElement;
  if (data.slide && !presenter.slides[data.sent]) presenter.receive(data.sent, JSON.parse(data.slide));
  // The address has changed, as after the browser's Back.
  if (parentElement.jumps !== data.jumps) {
    parentElement.jumps = data.jumps;
    presenter.go(data.moment, 0);
  }
  presenter.player.matchTheme();
  if (presenter.missing !== null && presenter.missing !== data.preparing) report();
}
