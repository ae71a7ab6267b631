// The text: the totals, the slowest dispatches, and all that is known of the selected row.

function writeSummary() {
  document.title = `${plan.title} \u00b7 vkc`;
  $("#title").textContent = plan.title;
  $("#source").textContent = `Planned for ${plan.plannedFor}\n` +
    (plan.timedOn ? `Timed on ${plan.timedOn}` : "Times are guesses from sizes; --schedule measures them");
  const totals = [
    ["dispatches", dispatches.length], ["GPU time", time(totalMs)], ["chunks", chunks.length],
    ["scratch", bytes(plan.scratchBytes)], ["weights", bytes(plan.weightBytes)], ["in and out", bytes(plan.portBytes)],
  ];
  $("#totals").append(...totals.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));

  const slowest = [...dispatches].sort((a, b) => b.ms - a.ms).slice(0, 5);
  $("#slowest").hidden = slowest.length === 0;
  $("#slowest ol").append(...slowest.map((row) => html("li", {},
    link(row), html("span", {}, time(row.ms)), html("span", { class: "number quiet" }, percent(row.ms / totalMs)))));

  $("#notes").hidden = plan.notes.length === 0;
  $("#notes summary").textContent = `${count(plan.notes.length, "fusion")} not made`;
  filled($("#notes ul"), {}, plan.notes.map((note) => html("li", {}, note)));
}

function describeTime(row) {
  const perSecond = (amount) => figure(amount / row.ms / 1e6);
  return [
    `${time(row.ms)}, ${percent(row.ms / totalMs)} of the run`,
    plan.timedOn && row.flops > 0 && `${perSecond(row.flops)} GFLOP/s`,
    plan.timedOn && `${perSecond(row.bytes)} GB/s`,
  ].filter(Boolean).join(" \u00b7 ");
}

function describeChunksOf(row) {
  if (row.chunks.length === 0) return [];
  const overruns = row.chunks.some((chunk) => chunk.overruns) ? ". Over the budget: it cannot be split to fit" : "";
  if (row.chunks.length > 1) return [`${chunkRange(row)}, split by workgroups${overruns}`];
  return [`${chunkRange(row)}, which takes ${time(row.chunks[0].ms)}${overruns}`];
}

function showDetails(row) {
  const facts = [
    ...(row.role ? [["type", [row.type]]] : [["time", [describeTime(row)]], ["chunk", describeChunksOf(row)]]),
    ["nodes", row.nodes],
    ["reads from", row.producers.map(link)],
    ["read by", row.consumers.map(link)],
    ["scratch", [...new Set(row.tensors)].map(describeTensor)],
  ].filter(([, lines]) => lines.length > 0);
  $("#details").replaceChildren(
    html("div", { class: "heading" }, html("h2", {}, nameOf(row)), html("p", { class: "quiet" }, row.kernel ?? "")),
    html("dl", {}, facts.flatMap(([name, lines]) =>
      [html("dt", {}, name), html("dd", {}, lines.map((line) => html("div", {}, line)))])));
}
