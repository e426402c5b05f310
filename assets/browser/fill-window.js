// Keeps the CSS variable --rest equal to the height from the element's top to the foot of the window.
// An element that starts far down the page gets most of a window's height instead.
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
