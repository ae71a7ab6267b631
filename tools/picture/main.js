// One row is selected in every view, by mouse, keyboard or search.
writeSummary();
const views = [drawChunks(), drawMemory(), showDetails, drawGraph()];
let selected;

function select(row) {
  if (!row) return;
  selected = row;
  for (const show of views) show(row);
}

const rowAt = (index) => rows[Math.min(Math.max(index, 0), rows.length - 1)];
const chunkStarts = chunks.map((chunk) => chunk.pieces[0]?.row).filter(Boolean);
const moves = {
  ArrowUp: () => rowAt(selected.index - 1),
  ArrowDown: () => rowAt(selected.index + 1),
  PageUp: () => rowAt(selected.index - 20),
  PageDown: () => rowAt(selected.index + 20),
  Home: () => rows[0],
  End: () => rows.at(-1),
  ArrowLeft: () => selected.producers.at(-1),
  ArrowRight: () => selected.consumers[0],
  "[": () => chunkStarts.findLast((row) => row.index < selected.index),
  "]": () => chunkStarts.find((row) => row.index > selected.index),
};

// Selects the first match from `start` on, going round the end.
function search(start) {
  const wanted = $("#search").value.trim().toLowerCase();
  const holdsIt = (text) => wanted !== "" && text.toLowerCase().includes(wanted);
  const found = rows.filter((row) =>
    row.element.classList.toggle("found", [row.label, row.kernel ?? "", ...row.nodes].some(holdsIt)));
  const next = found.find((row) => row.index >= start) ?? found[0];
  select(next);
  $("#matches").textContent = next ? `${found.indexOf(next) + 1} of ${found.length}` : wanted && "no match";
}

$("#rows").addEventListener("keydown", (event) => {
  // Some keyboards need Alt for a bracket, but with an arrow it is the browser's.
  if (!moves[event.key] || (event.key.length > 1 && (event.altKey || event.metaKey || event.ctrlKey))) return;
  event.preventDefault();
  select(moves[event.key]());
});
$("#search").addEventListener("input", () => search(selected.index));
$("#search").addEventListener("keydown", (event) => {
  if (event.key === "Enter") search(selected.index + 1);
  if (event.key === "Escape") $("#rows").focus();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === $("#search")) return;
  event.preventDefault();
  $("#search").focus();
  $("#search").select();
});
document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-row]");
  if (!target) return;
  select(rows[target.dataset.row]);
  $("#rows").focus({ preventScroll: true });
});

select(dispatches[0] ?? rows[0]);
