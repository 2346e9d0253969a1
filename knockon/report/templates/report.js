async function loadPlotly() {
  const zipped = Uint8Array.from(atob(document.getElementById("library").textContent), (char) => char.charCodeAt(0));
  const text = await new Response(new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  document.head.append(element("script", { text }));
}

// With a viewBox, the style sheet can scale a chart to the width of the paper.
function makeScalable(chart) {
  const pictures = chart.querySelectorAll(".main-svg");
  const [width, height] = ["width", "height"].map((side) => pictures[0].getAttribute(side));
  for (const picture of pictures) picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
  chart.style.setProperty("--ratio", `${width} / ${height}`);
}

const drawChart = (chart, { data, layout }) => Plotly.react(chart, data, layout, { responsive: true, displayModeBar: false });
addEventListener("beforeprint", () => document.querySelectorAll(".chart:has(.main-svg)").forEach(makeScalable));

async function showFocus(index) {
  const [panel, row] = [document.getElementById("focus"), focus.choices[index]];
  const compared = focus.measures
    .filter((measure) => row[measure.key] !== null)
    .map(({ key, title, format }) => ({ title, own: formatted(row[key], format), network: formatted(focus.network[key], format) }));
  const columns = [
    { key: "title", title: "", format: "text" },
    { key: "own", title: row.code },
    { key: "network", title: "Whole network" },
  ].map((column) => ({ ...column, show: (each) => each[column.key] }));
  panel.querySelector("select").value = index;
  panel.querySelector("h3").textContent = `${row.label}, beside the network`;
  drawTable(panel.querySelector(".comparison"), { columns, rows: compared, isFixed: true });
  const [network, own] = focus.figure.data;
  const data = [network, { ...own, name: row.code, y: row.daily }];
  await drawChart(panel.querySelector(".chart"), { data, layout: structuredClone(focus.figure.layout) });
}

function pick(row) {
  showFocus(focus.choices.findIndex((each) => each.kind === row.kind && each.code === row.code));
  document.getElementById("focus").scrollIntoView();
}

(async () => {
  for (const [index, place] of document.querySelectorAll(".table").entries()) {
    const { columns, rows, kind } = tables[index];
    if (kind) drawTable(place, { columns, rows: focus.choices.filter((row) => row.kind === kind), pageRows: kind === "carrier" ? 25 : 12, onPick: pick });
    else drawTable(place, { columns, rows, isFixed: true });
  }
  await loadPlotly();
  if (focus) {
    const choice = document.getElementById("choice");
    for (const [kind, label] of [["carrier", "Carriers"], ["airport", "Airports"]]) {
      const options = focus.choices.flatMap((row, value) => (row.kind === kind ? [element("option", { value }, row.label)] : []));
      choice.append(element("optgroup", { label }, ...options.sort((a, b) => a.text.localeCompare(b.text))));
    }
    choice.onchange = () => showFocus(choice.value);
    await showFocus(0);
  }
  for (const [index, chart] of document.querySelectorAll(".charts .chart").entries()) await drawChart(chart, figures[index]);
  document.querySelectorAll(".chart").forEach(makeScalable);
  for (const chart of document.querySelectorAll(".chart")) chart.on("plotly_afterplot", () => makeScalable(chart));
  document.body.dataset.drawn = figures.length;
})();
