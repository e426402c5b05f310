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
