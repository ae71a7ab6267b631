// Making elements, and writing numbers. A string only ever becomes a text node, never markup.
const $ = (selector) => document.querySelector(selector);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const colourOf = (kind) => `--kind: var(--${kind});`;

const figure = (number) => number.toFixed(number >= 100 ? 0 : number >= 10 ? 1 : number >= 0.1 ? 2 : 3);
const roughly = plan.timedOn ? "" : "\u2248\u202f";
const time = (ms) => `${roughly}${figure(ms)} ms`;
const percent = (share) => `${Math.round(100 * share)}%`;
const count = (number, one, many = `${one}s`) => `${number} ${number === 1 ? one : many}`;

function bytes(number) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(number, 1)) / 10));
  return power === 0 ? `${number} B` : `${figure(number / 1024 ** power)} ${"KMG"[power - 1]}iB`;
}

const nameOf = (row) => `${row.role ?? row.number} \u00b7 ${row.label}`;
const chunkRange = ({ chunks: all }) => [...new Set([all[0]?.number, all.at(-1)?.number])].join("\u2013");

// A click on anything with data-row selects that row.
const link = (row) => html("button", { type: "button", "data-row": row.index }, nameOf(row));
