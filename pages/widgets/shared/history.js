// On leaving a page, Streamlit first adds that page to the history again, without its choices, so that Back would show
// another view. Here one action of the visitor adds one entry, and the later addresses take its place.
if (!window.medprobeHistory) {
  window.medprobeHistory = true;
  let hasEntry = false;
  for (const kind of ["pointerdown", "click", "keydown", "popstate"]) {
    window.addEventListener(kind, () => (hasEntry = false), { capture: true, passive: true });
  }
  const push = history.pushState.bind(history);
  history.pushState = (data, unused, address) => {
    const stays = new URL(address, location.href).pathname === location.pathname;
    // Clicks in a graph's frame are not heard out here, so each address from there counts as an action.
    const isFromFrame = stays && document.activeElement?.tagName === "IFRAME";
    if (hasEntry && !isFromFrame) history.replaceState(data, unused, address);
    else push(data, unused, address);
    hasEntry = stays;
  };
}
