// The chunks and the memory. Each chart gives a function that outlines the boxes of a row.

// Boxes stand on the bottom edge. `levels` are dashed lines, and steps count from `firstStep`.
function drawChart(section, { caption, boxes, steps, firstStep, height, levels }) {
  const [width, top] = [Math.max(steps, 1), height || 1];
  const place = (box) => ({
    x: 100 * box.x / width, y: 100 - 100 * (box.y + box.height) / top,
    width: 100 * box.width / width, height: 100 * box.height / top,
  });
  const rectangle = (box) => svg(
    "rect", { ...place(box), style: colourOf(box.row.kind), "data-row": box.row.index }, svg("title", {}, box.title));
  const line = ([level]) => svg("line", { x1: 0, x2: 100, y1: 100 - 100 * level / top, y2: 100 - 100 * level / top });
  const marks = svg("g", { class: "marks" });
  const chart = section.querySelector(".chart");
  chart.classList.toggle("crowded", boxes.length > 400 || steps > 150);
  chart.append(
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": caption },
      svg("g", { class: "boxes" }, boxes.map(rectangle)), levels.map(line), marks),
    ...levels.map(([level, text]) => html("span", { class: "level", style: `bottom: ${100 * level / top}%` }, text)),
    ...labelledSteps(steps, firstStep).map((step) =>
      html("span", { class: "step", style: `left: ${100 * (step - firstStep + 0.5) / width}%` }, step)));
  chart.hidden = boxes.length === 0;
  section.querySelector("p").textContent = caption;
  return (isPicked) => marks.replaceChildren(...boxes.filter(isPicked).map((box) => svg("rect", place(box))));
}

// At most eight round numbers.
function labelledSteps(steps, firstStep) {
  const power = 10 ** Math.floor(Math.log10(Math.max(steps / 8, 1)));
  const stride = power * [1, 2, 5, 10].find((factor) => steps <= 8 * factor * power);
  return Array.from({ length: steps }, (_, i) => i + firstStep).filter((step) => step % stride === 0);
}

function describeChunks() {
  if (dispatches.length === 0) return "There is no work for the GPU";
  const overruns = chunks.filter((chunk) => chunk.overruns).length;
  const rate = Number((60 / chunks.length).toPrecision(2));
  return [
    `One in each frame: ${count(rate, "result")} a second at 60 Hz`,
    overruns > 0 && `${overruns} cannot be split to fit the budget`,
    plan.jumps > 0 && "That counts both branches of an If, and one turn of a Loop",
  ].filter(Boolean).join(". ");
}

function drawChunks() {
  const gap = chunks.length > 150 ? 0 : 0.08;
  const boxes = chunks.flatMap((chunk, x) => {
    let top = 0;
    return chunk.pieces.map(({ row, ms }) => ({
      row, x: x + gap, width: 1 - 2 * gap, y: (top += ms) - ms, height: ms,
      title: `${nameOf(row)}\n${time(ms)} in chunk ${chunk.number}`,
    }));
  });
  const longest = largest(chunks, (chunk) => chunk.ms);
  const height = Math.max(longest, plan.budgetMs ?? 0);
  const levels = plan.budgetMs ? [[plan.budgetMs, `${plan.budgetMs} ms`]] : [];
  if (longest > 1.2 * (plan.budgetMs ?? 0)) levels.push([longest, `${figure(longest)} ms`]);
  const outline = drawChart(
    $("#chunks"), { caption: describeChunks(), boxes, steps: chunks.length, firstStep: 1, height, levels });
  $("#legend").append(...kinds.filter(([kind]) => dispatches.some((row) => row.kind === kind))
    .map(([kind]) => html("li", { style: colourOf(kind) }, kind)));
  return (row) => outline((box) => box.row === row);
}

const describeTensor = (tensor) => `${bytes(tensor.bytes)} at ${bytes(tensor.offset)} (${tensor.storage}), ` +
  `dispatches ${tensor.first.number} to ${tensor.last.number}`;

function drawMemory() {
  const boxes = tensors.map((tensor) => ({
    tensor, row: tensor.first, x: tensor.first.number, width: tensor.last.number - tensor.first.number + 1,
    y: tensor.offset, height: tensor.bytes, title: `${nameOf(tensor.first)}\n${describeTensor(tensor)}`,
  }));
  const height = largest(boxes, (box) => box.y + box.height);
  const caption = boxes.length === 0 ? "No tensor needs scratch memory" :
    `Tensors over dispatches; ${bytes(plan.peakBytes)} alive at the peak`;
  const outline = drawChart($("#memory"), {
    caption, boxes, steps: dispatches.length, firstStep: 0, height, levels: [[height, bytes(height)]],
  });
  return (row) => outline((box) => row.tensors?.includes(box.tensor));
}
