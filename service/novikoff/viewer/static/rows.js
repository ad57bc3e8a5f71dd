// A table of a dataset's rows, with their cells as they were given.

import { table } from "./dom.js";
import { whole } from "./format.js";

const MOST_COLUMNS = 100;

function cell(value) {
  if (value === null) return "missing";
  return String(value).replace(/^-(?=\d)/, typeof value === "number" ? "−" : "-");
}

function sparseCells(features) {
  const pairs = Object.entries(features);
  const shown = pairs.slice(0, MOST_COLUMNS).map(([name, value]) => `${name} = ${cell(value)}`);
  return [shown.join(", ") + (pairs.length > MOST_COLUMNS ? ", …" : "")];
}

/** `extra` is a further column: its heading, and a function of the row's number. */
export function rowTable(name, dataset, rows, extra) {
  const n = Math.min(dataset.n_features, MOST_COLUMNS);
  const more =
    !dataset.sparse && dataset.n_features > n ? [`${whole(dataset.n_features - n)} more`] : [];
  const names = Array.from(
    { length: n },
    (_, index) => dataset.feature_names?.[index] ?? `x${index}`,
  );
  const hasLines = rows.some((row) => row.line !== null);
  const line = (value) => (hasLines ? [value] : []);
  const headings = ["Row", ...line("Line"), "Label", ...(extra ? [extra[0]] : [])];
  const cells = (row) => [
    row.row,
    ...line(row.line),
    String(row.label),
    ...(extra ? [extra[1](row.row)] : []),
    ...(dataset.sparse ? sparseCells(row.features) : row.features.slice(0, n).map(cell)),
    ...more.map(() => "…"),
  ];
  const features = dataset.sparse ? ["Non-zero features"] : names;
  return table(name, [...headings, ...features, ...more], rows.map(cells));
}
