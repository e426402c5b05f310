// Copies the link in `data` as soon as Share shows it, and again at each click on the button.

async function copy(link, parent) {
  try {
    await navigator.clipboard.writeText(link);
    return true;
  } catch {
    // A page served over plain HTTP, as in a classroom, has no `navigator.clipboard`.
    const focused = document.activeElement;
    const box = Object.assign(document.createElement("textarea"), { value: link, readOnly: true });
    parent.append(box);
    box.select();
    const isCopied = document.execCommand("copy");
    box.remove();
    focused?.focus();
    return isCopied;
  }
}

export default function mount({ parentElement, data }) {
  const [button, status] = parentElement.querySelectorAll("button, span");
  const report = (isCopied, failure) => (status.textContent = isCopied ? "✓ The link is copied." : failure);
  button.onclick = async () => report(await copy(data, parentElement), "Select the link above, and copy it.");
  if (parentElement.link === data) return;
  parentElement.link = data;
  copy(data, parentElement).then((isCopied) => report(isCopied, ""));
}
