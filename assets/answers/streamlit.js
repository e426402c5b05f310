// The panel as a Streamlit component. Streamlit calls this function on every change of data or theme.

export default function mount({ parentElement, data, setTriggerValue }) {
  if (!parentElement.panel) {
    parentElement.panel = new AnswersPanel(parentElement, (choice) => parentElement.send("choice", choice));
    fillWindow(parentElement.panel.element);
  }
  parentElement.send = setTriggerValue;
  parentElement.panel.show(data);
}
