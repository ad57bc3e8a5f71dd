// What the server made of a file, and the options that overrule it.

import { get } from "../api.js";
import { el, facts, field, prose, select } from "../dom.js";
import { count, whole } from "../format.js";
import { rowTable } from "../rows.js";

const SHOWN_ROWS = 4;
const SHOWN_LABELS = 8;
const DELIMITERS = {
  ",": "Comma",
  ";": "Semicolon",
  "\t": "Tab",
  tab: "Tab",
  whitespace: "Spaces",
};

const OPTIONS = [
  [
    "header",
    "First row",
    [
      ["true", "Names"],
      ["false", "Data"],
    ],
  ],
  [
    "delimiter",
    "Delimiter",
    [
      [",", "Comma"],
      [";", "Semicolon"],
      ["tab", "Tab"],
      ["|", "Pipe"],
      ["whitespace", "Spaces"],
    ],
  ],
  [
    "decimal",
    "Decimal mark",
    [
      [".", "Point"],
      [",", "Comma"],
    ],
  ],
  [
    "missing",
    "Missing cells",
    [
      ["mean", "Use the mean"],
      ["drop", "Drop the row"],
      ["reject", "Refuse"],
    ],
  ],
  ["missing_values", "Marks of a missing cell"],
  ["drop", "Columns to drop"],
  ["keep", "Columns to keep"],
  ["categorical", "Category columns"],
  ["encoding", "Encoding"],
  ["sheet", "Sheet"],
  ["skip_lines", "Lines to skip"],
];

export async function describe(dataset, labelChoice) {
  const { detected, labels } = dataset;
  const { rows } = await get(`/v1/datasets/${dataset.id}/rows`, { limit: SHOWN_ROWS });
  const chip = (one) =>
    el("li", el("strong", String(one.label)), el("span.note", count(one.count, "row")));
  const more = labels.length - SHOWN_LABELS;
  const categories = Object.keys(dataset.categories).length;
  return [
    el("h2", dataset.name),
    facts([
      ["Rows", whole(dataset.n_rows)],
      ["Features", whole(dataset.n_features)],
      categories && ["Categorical", whole(categories)],
      detected.format && ["Format", detected.format.toUpperCase()],
      detected.delimiter && ["Delimiter", DELIMITERS[detected.delimiter] ?? detected.delimiter],
      "header" in detected && ["Header", detected.header ? "Yes" : "No"],
      detected.missing_cells && ["Missing cells", whole(detected.missing_cells)],
    ]),
    labelChoice,
    el(
      "ul.chips",
      { "aria-label": "Labels" },
      labels.slice(0, SHOWN_LABELS).map(chip),
      more > 0 && el("li", `${whole(more)} more`),
    ),
    dataset.warnings.length > 0 &&
      el(
        "ul.warnings",
        dataset.warnings.map((text) => el("li", prose(text))),
      ),
    rowTable("First rows", dataset, rows),
  ];
}

/** Put `content`, which may hold the label's field, in a form that reads the file again. */
export function readingForm(content, options, reread, open = false) {
  const control = ([name, label, choices]) =>
    field(
      label,
      choices
        ? select([["", "Detect"], ...choices], options[name] ?? "", { name })
        : el("input", { name, value: options[name] }),
    );
  const onsubmit = (event) => {
    event.preventDefault();
    reread(Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== "")));
  };
  const form = el(
    "form.stack",
    { onsubmit },
    content,
    el(
      "details",
      { open },
      el("summary", "Reading options"),
      el("div.fields", OPTIONS.map(control)),
      el("button", "Read again"),
    ),
  );
  return form;
}

/** With no `dataset` the file was refused, and `likely` may name columns to try. */
export function labelField(options, dataset, likely) {
  const onchange = (event) => event.target.form.requestSubmit();
  const labelled = (control) => el("div.fields", field("Label column", control));
  if (dataset) {
    const { label_index: chosen, n_columns: n } = dataset.detected;
    const attributes = { name: "label_index", onchange };
    return (
      n > 0 && dataset.feature_names && labelled(select(columnsOf(dataset), chosen, attributes))
    );
  }
  if (!likely?.length) {
    return labelled(
      el("input", { name: "label_column", value: options.label_column, placeholder: "Detect" }),
    );
  }
  const areNumbered = typeof likely[0] === "number";
  const choices = likely.map((column) => [column, columnName(column)]);
  const name = areNumbered ? "label_index" : "label_column";
  return labelled(select([["", "Choose…"], ...choices], "", { name, onchange }));
}

const columnName = (key) => (typeof key === "number" ? `Column ${key}` : key);

/** Put the label and the dropped columns back among the features, in the file's order. */
function columnsOf({ detected, feature_names: names }) {
  const isNamed = typeof detected.label_column === "string";
  let feature = 0;
  return Array.from({ length: detected.n_columns }, (_, index) => {
    const dropped = detected.drop_indices.indexOf(index);
    let key = detected.label_column;
    if (dropped >= 0) key = detected.drop[dropped];
    else if (index !== detected.label_index) key = names[feature++];
    return [index, columnName((isNamed ? key : null) ?? index)];
  });
}
