// Has the server and the browser get ready for charts. Plotly's script holds the page up for about a second, so this
// waits until the page has been at rest for a moment.
if (!window.medprobePreload) {
  window.medprobePreload = "waiting";
  let restingTicks = 0;
  for (const kind of ["pointerdown", "keydown", "wheel"]) {
    document.addEventListener(kind, () => (restingTicks = 0), { capture: true, passive: true });
  }
  // Plotly's first chart takes twice as long as later ones, so one is drawn out of sight.
  const rehearse = async () => {
    await import("$plotly");
    if (document.querySelector(".js-plotly-plot")) return;
    const stage = document.body.appendChild(document.createElement("div"));
    Object.assign(stage.style, { position: "fixed", left: "-2000px", visibility: "hidden" });
    const marks = { x: [1, 2], y: [0, 1], text: ["1", "2"], error_x: { array: [1, 1] } };
    const bars = { ...marks, type: "bar", orientation: "h", marker: { pattern: { shape: "/" } } };
    const axis = { automargin: true, title: { text: "x" }, tickformat: "~%" };
    const layout = { xaxis: axis, yaxis: { tickvals: [0, 1] }, shapes: [{ type: "line" }], annotations: [{ text: "x" }] };
    await Plotly.newPlot(stage, [{ ...marks, mode: "markers+text" }, bars], layout);
    Plotly.purge(stage);
    stage.remove();
  };
  const timer = setInterval(async () => {
    // Compare needs it at once, and can load it while the server works.
    if (location.pathname.endsWith("/compare")) import("$plotly");
    const drawn = document.querySelector('[data-test-script-state="notRunning"]:not(:has([data-testid="stSkeleton"]))');
    restingTicks = drawn ? restingTicks + 1 : 0;
    if (restingTicks < 6) return;
    clearInterval(timer);
    await Promise.allSettled([fetch("$server"), rehearse()]);
    window.medprobePreload = "done";
  }, 250);
}
