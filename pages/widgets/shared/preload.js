// Has the server and the browser get ready for charts. Plotly's script holds the page up for about a second, so this
// waits until the page has been at rest for a moment.
if (!window.medprobePreload) {
  window.medprobePreload = "waiting";
  let restingTicks = 0;
  for (const kind of ["pointerdown", "keydown", "wheel"]) {
    document.addEventListener(kind, () => (restingTicks = 0), { capture: true, passive: true });
  }
  const timer = setInterval(async () => {
    // Compare needs it at once, and can load it while the server works.
    if (location.pathname.endsWith("/compare")) import("$plotly");
    const drawn = document.querySelector('[data-test-script-state="notRunning"]:not(:has([data-testid="stSkeleton"]))');
    restingTicks = drawn ? restingTicks + 1 : 0;
    if (restingTicks < 6) return;
    clearInterval(timer);
    await Promise.allSettled([fetch("$server"), import("$plotly")]);
    window.medprobePreload = "done";
  }, 250);
}
