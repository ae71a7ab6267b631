// The plan as page.cpp wrote it, and what follows from it: the graph's edges and each tensor's life.
const plan = {
  inputs: [], outputs: [], dispatches: [], scratch: [], chunks: [],
  ...JSON.parse(document.getElementById("plan").textContent),
};

// The first pattern that matches a kernel's name gives its colour.
const kinds = [
  ["depthwise", /depthwise/],
  ["convolution", /conv|winograd|separable/],
  ["matrix", /matmul|attention|recurrent/],
  ["elementwise", /^map/],
  ["reduction", /reduce|pool|standardize|softmax|cumulate|runs|best|boxes|suppress/],
  ["sampling", /resize|sample|roi|image|source/],
  ["other", /^/],
];

const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);
const largest = (items, amount) => items.reduce((most, item) => Math.max(most, amount(item)), 0);

// A row for each input, dispatch and output, in the order in which they happen.
const blankRow = () => ({ reads: [], writes: [], nodes: [], chunks: [], producers: [], consumers: [] });
const portRow = (role, { name, type }) => ({ ...blankRow(), role, label: name, type });
const dispatches = plan.dispatches.map((dispatch, number) => ({
  ...blankRow(), ...dispatch, number,
  label: dispatch.label.replace("->", "\u2192"),
  kind: kinds.find(([, pattern]) => pattern.test(dispatch.kernel))[0],
}));
const rows = [
  ...plan.inputs.map((port) => ({ ...portRow("input", port), writes: [port.tensor] })),
  ...dispatches,
  ...plan.outputs.map((port) => ({ ...portRow("output", port), reads: [port.tensor] })),
].map((row, index) => Object.assign(row, { index }));
const totalMs = sum(dispatches, (row) => row.ms);

// A tensor has several writers where each makes a part of a concatenation.
function connectRows() {
  const writers = new Map();
  for (const row of rows) {
    row.producers = [...new Set(row.reads.flatMap((tensor) => writers.get(tensor) ?? []))];
    for (const producer of row.producers) producer.consumers.push(row);
    for (const tensor of row.writes) {
      const earlier = row.reads.includes(tensor) ? [] : writers.get(tensor) ?? [];
      writers.set(tensor, [...earlier, row]);
    }
  }
}

function traceTensors() {
  const used = new Set();
  for (const row of dispatches) {
    row.tensors = [...row.reads, ...row.writes].map((id) => plan.scratch[id]).filter(Boolean);
    for (const tensor of row.tensors) {
      tensor.first ??= row;
      tensor.last = row;
      used.add(tensor);
    }
  }
  return [...used];
}

function numberChunks() {
  return plan.chunks.map(({ pieces = [], overruns }, index) => {
    const chunk = { number: index + 1, overruns, ms: sum(pieces, (piece) => piece.ms) };
    chunk.pieces = pieces.map(({ dispatch, ms }) => ({ row: dispatches[dispatch], ms }));
    for (const { row } of chunk.pieces) row.chunks.push(chunk);
    return chunk;
  });
}

connectRows();
const tensors = traceTensors();
const chunks = numberChunks();
