// The graph: a row for each step, with the edges beside them in lanes, as in a history of commits.
const rowHeight = 26;

// A row keeps its lane until its last consumer, which may then take it over.
function assignLanes() {
  const busyUntil = [];
  for (const row of rows) {
    const free = busyUntil.findIndex((end) => end <= row.index);
    row.lane = free >= 0 ? free : busyUntil.length;
    busyUntil[row.lane] = row.consumers.at(-1)?.index ?? row.index;
  }
  return busyUntil.length;
}

function rowElement(row, slowestMs) {
  const cell = (classes, ...text) => html("span", { class: classes }, ...text);
  const [operation, shape] = row.role ? [row.label, row.type] : row.label.split(/ (?=\u2192)/);
  const cells = [cell("number quiet", row.role?.slice(0, -3) ?? row.number),
    cell("", html("bdi", {}, operation), " ", cell("quiet", shape ?? ""))];
  if (!row.role) {
    const overruns = row.chunks.some((chunk) => chunk.overruns);
    cells.push(cell("kernel quiet", row.kernel), cell("number quiet", chunkRange(row)),
      cell(overruns ? "time alarm" : "time", figure(row.ms)));
  }
  const startsChunk = row.number > 0 && row.chunks[0] !== dispatches[row.number - 1].chunks[0];
  return html("div", {
    id: `row-${row.index}`, class: startsChunk ? "row starts-chunk" : "row", role: "option",
    "aria-selected": false, "data-row": row.index,
    style: row.role ? "" : `${colourOf(row.kind)} --share: ${row.ms / slowestMs}`,
  }, cells);
}

// Gives a function that shows a row as selected.
function drawGraph() {
  const lanes = assignLanes();
  const laneWidth = Math.min(13, Math.min(90, innerWidth / 8) / lanes);
  const gutter = Math.ceil(18 + (lanes - 1) * laneWidth);
  const x = (row) => 10 + row.lane * laneWidth;
  const y = (row) => (row.index + 0.5) * rowHeight;
  const edge = (from, to) => {
    const bend = y(to) - rowHeight / 2;
    return `M${x(from)} ${y(from)}V${y(to) - rowHeight}C${x(from)} ${bend} ${x(to)} ${bend} ${x(to)} ${y(to)}`;
  };
  const edgesInto = (row) => row.producers.map((producer) => edge(producer, row)).join("");
  const dot = (row) => svg("circle",
    { cx: x(row), cy: y(row), r: 5, ...(row.role ? { class: "port", r: 4 } : { style: colourOf(row.kind) }) });

  const picked = svg("path", { class: "picked" });
  const slowestMs = largest(dispatches, (row) => row.ms);
  for (const row of rows) row.element = rowElement(row, slowestMs);
  $("#graph").style.cssText = `--gutter: ${gutter}px; --row: ${rowHeight}px`;
  $("#time-column").textContent = `${roughly}ms`;
  const list = filled($("#rows"), {}, [rows.map((row) => row.element),
    svg("svg", { width: gutter, height: rows.length * rowHeight, "aria-hidden": true },
      rows.map((row) => svg("path", { d: edgesInto(row) })), picked, rows.map(dot))]);

  return (row) => {
    list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
    row.element.setAttribute("aria-selected", true);
    list.setAttribute("aria-activedescendant", row.element.id);
    picked.setAttribute("d", edgesInto(row) + row.consumers.map((consumer) => edge(row, consumer)).join(""));
    // Only the list scrolls, so that a click on a chart leaves the chart in view.
    const margin = Math.min(2 * rowHeight, list.clientHeight / 2);
    list.scrollTop = Math.min(Math.max(list.scrollTop, y(row) + margin - list.clientHeight), y(row) - margin);
  };
}
