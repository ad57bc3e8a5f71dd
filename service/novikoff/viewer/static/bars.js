// Bars in the cells of a table.

import { el, table } from "./dom.js";

/** Each part is [kind, from, to], in shares of the cell's width. The figures stand beside it. */
export function bar(...parts) {
  const drawn = ([kind, from, to]) => {
    const node = el(`span.${kind}`);
    node.style.left = `${100 * from}%`;
    if (to !== undefined) node.style.width = `${100 * (to - from)}%`;
    return node;
  };
  return el("span.bar", { "aria-hidden": "true" }, parts.filter(Boolean).map(drawn));
}

/**
 * Each of `rows` is { cells, size }. Its bar goes right or left by the sign of its size, on a scale
 * that goes at least as far as `reach`.
 */
export function signedTable(name, headings, rows, reach = 0) {
  const largest = Math.max(reach, ...rows.map(({ size }) => Math.abs(size))) || 1;
  const barOf = (size) => {
    const end = 0.5 + size / largest / 2;
    return bar(size < 0 ? ["against", end, 0.5] : ["for", 0.5, end]);
  };
  return table(
    name,
    [...headings, ""],
    rows.map(({ cells, size }) => [...cells, barOf(size)]),
  );
}
