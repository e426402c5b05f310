// Keeps a copy of the visitor's talk for as long as the tab is open, and warns before unsaved work is closed.
// `data.copy` is null until the server has a talk, so after a reload or a restart the copy is sent back.

const KEY = "psdd-explorer-talk";

export default function mount({ data, setTriggerValue }) {
  let copy = data.copy;
  try {
    if (copy) sessionStorage.setItem(KEY, JSON.stringify(copy));
    else copy = JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    // The storage is full or turned off. The warning below still protects the work.
  }
  if (!data.copy && copy?.file) setTriggerValue("copy", copy);
  window.onbeforeunload = (event) => {
    // Text that is still being typed has not reached the server. navigation.js keeps track of that.
    const isTyping = window.typing?.pending && document.querySelector(".st-key-talk-editor");
    if (copy?.unsaved || isTyping) event.preventDefault();
  };
}
