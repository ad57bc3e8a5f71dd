// A table of a dataset's rows, with their cells as they were given.

import { getAll, pathOf } from "./api.js";
import { table } from "./dom.js";
import { shortened, whole } from "./format.js";
import { nameFeaturesBy } from "./messages.js";

const MOST_COLUMNS = 100;
const MOST_LETTERS = 200;

/** The places in the file of a dataset's features, or null if it came from no table. */
export function featureColumns({ detected }) {
  const { n_columns: n, label_index: label, drop_indices: dropped = [] } = detected;
  const isFeature = (column) => column !== label && !dropped.includes(column);
  return n > 0 ? [...Array(n).keys()].filter(isFeature) : null;
}

export const columnName = (key) => (typeof key === "number" ? `Column ${key}` : key);

export const isHeaderless = ({ detected }) => detected.label_column === null && !detected.header;

/**
 * Give a function that names a feature. Where a file has no header, the API numbers its features
 * as x0, x1 and so on, but its columns with the label among them. The page counts only columns.
 */
export function featureNamer(dataset) {
  const columns = isHeaderless(dataset) && featureColumns(dataset);
  const renamed = (given, index) => columnName(columns[index]) ?? given;
  return (name) => (columns ? name.replace(/(?<=^| × | and )x(\d+)(?=$|[=: ])/g, renamed) : name);
}

/** From now on, the API's messages name this dataset's columns as the page does. */
export const speakOf = (dataset) => nameFeaturesBy(featureNamer(dataset));

export const labelColumn = ({ detected }) =>
  columnName(detected.label_column ?? detected.label_index);

function cell(value) {
  if (value === null) return "missing";
  return shortened(String(value), MOST_LETTERS).replace(
    /^-(?=\d)/,
    typeof value === "number" ? "−" : "-",
  );
}

function sparseCells(features) {
  const pairs = Object.entries(features);
  const shown = pairs.slice(0, MOST_COLUMNS).map(([name, value]) => `${name} = ${cell(value)}`);
  return [shown.join(", ") + (pairs.length > MOST_COLUMNS ? ", …" : "")];
}

/** The headings of a dataset's rows, and a function from a row to its cells. */
export function rowLayout(dataset, hasLines = Boolean(dataset.detected.delimiter)) {
  const n = Math.min(dataset.n_features, MOST_COLUMNS);
  const more =
    !dataset.sparse && dataset.n_features > n ? [`${whole(dataset.n_features - n)} more`] : [];
  const named = featureNamer(dataset);
  const names = Array.from({ length: n }, (_, at) =>
    named(dataset.feature_names?.[at] ?? `x${at}`),
  );
  const lead = [
    ["Row", "row"],
    hasLines && ["Line", "line"],
    dataset.has_ids && ["Id", "id"],
    ["Label", "label"],
  ].filter(Boolean);
  return {
    headings: (extra = []) => [
      ...lead.map(([heading]) => heading),
      ...extra,
      ...(dataset.sparse ? ["Non-zero features"] : names),
      ...more,
    ],
    cells: (row, extra = []) => [
      ...lead.map(([, name]) => String(row[name] ?? "–")),
      ...extra,
      ...(dataset.sparse ? sparseCells(row.features) : row.features.slice(0, n).map(cell)),
      ...more.map(() => "…"),
    ],
  };
}

/** `extra` is a further column: its heading, and a function of the row's number. */
export function rowTable(name, dataset, rows, extra) {
  const { headings, cells } = rowLayout(
    dataset,
    rows.some((row) => row.line !== null),
  );
  const shown = rows.map((row) => cells(row, extra && [extra[1](row.row)]));
  return table(name, headings(extra && [extra[0]]), shown);
}

export const readRows = async (dataset, row) =>
  row.length ? (await getAll(`${pathOf("datasets", dataset.id)}/rows`, "rows", { row })).rows : [];
