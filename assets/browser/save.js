// Saves a file exactly once. The data is a line of JSON with the file's id and name, followed by its bytes.
export default function mount({ data, setTriggerValue }) {
  const end = data.indexOf(10);
  const { id, name } = JSON.parse(new TextDecoder().decode(data.subarray(0, end)));
  if (!(window.savedFiles ??= new Set()).has(id)) {
    window.savedFiles.add(id);
    const href = URL.createObjectURL(new Blob([data.subarray(end + 1)], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  setTriggerValue("saved", true);
}
