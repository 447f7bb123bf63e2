"use strict";

function fileName(title) {
  return title.toLowerCase().replace(/[^a-z0-9]+/g, "-");
}

function drawChart(figure) {
  const plot = figure.querySelector(".plot");
  if (plot.data) return;
  Plotly.newPlot(plot, JSON.parse(figure.querySelector("script").textContent));
  for (const button of figure.querySelectorAll("button")) {
    const format = button.value;
    const options = { format, filename: fileName(figure.dataset.title), scale: format === "png" ? 3 : 1 };
    button.onclick = () =>
      Plotly.downloadImage(plot, { ...options, width: plot.clientWidth, height: plot.clientHeight });
  }
}

for (const figure of document.querySelectorAll(".chart")) {
  // A folded chart has no width until it is opened.
  const fold = figure.closest("details");
  if (fold) fold.addEventListener("toggle", () => drawChart(figure));
  else setTimeout(drawChart, 0, figure);
}

for (const figure of document.querySelectorAll(".picture")) {
  figure.querySelector("button").onclick = () => {
    const svg = new XMLSerializer().serializeToString(figure.querySelector("svg"));
    const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    Object.assign(document.createElement("a"), { href, download: "graph.svg" }).click();
  };
}

for (const filter of document.querySelectorAll(".filter")) {
  const rows = filter.nextElementSibling.querySelectorAll("tbody tr");
  filter.oninput = () => {
    const wanted = filter.value.toLowerCase();
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  };
}

for (const control of document.querySelectorAll(".save, .filter")) control.hidden = false;
