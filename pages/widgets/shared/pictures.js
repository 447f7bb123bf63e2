// Plotly's camera would save the theme's pale text on nothing, and cut names that were measured in the dashboard's
// font. This takes its clicks, and draws the chart afresh on white.
if (!window.medprobeCamera) {
  window.medprobeCamera = (event) => {
    const plot = event.target.closest?.('.modebar-btn[data-title^="Download plot"]')?.closest(".js-plotly-plot");
    if (!plot) return;
    event.stopPropagation();
    const layout = structuredClone(plot.layout);
    Object.assign(layout, { template: {}, paper_bgcolor: "white", plot_bgcolor: "white" });
    layout.font = { ...layout.font, color: "$ink", family: "$font" };
    const size = { width: plot.clientWidth, height: plot.clientHeight };
    Plotly.downloadImage({ data: plot.data, layout }, { ...size, format: "png", scale: 3, filename: "medprobe-chart" });
  };
  document.addEventListener("click", window.medprobeCamera, true);
}
