// A grid of cards. The server sends its HTML, and hears the `data-choice` of the card or button that is clicked.
export default function mount({ parentElement, data, setTriggerValue }) {
  parentElement.grid ??= parentElement.appendChild(document.createElement("div"));
  const { grid } = parentElement;
  if (grid.shown !== data.html) grid.innerHTML = grid.shown = data.html;
  grid.onclick = ({ target }) => {
    const choice = target.closest("[data-choice]")?.dataset.choice;
    if (choice) setTriggerValue("choice", choice);
  };
}
