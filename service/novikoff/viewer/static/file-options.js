// The options that overrule how the server reads a file.

import { el, field, select } from "./dom.js";

const FORMATS = ["csv", "xlsx", "json", "jsonl", "arff", "libsvm", "npz", "parquet"];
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
    "date_order",
    "Dates like 03/01/19",
    [
      ["dmy", "Day first"],
      ["mdy", "Month first"],
      ["ymd", "Year first"],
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
  [
    "merge_labels",
    "Labels like Yes and yes",
    [
      ["true", "Merge"],
      ["false", "Keep apart"],
    ],
  ],
  ["one_label", "Only one label", [["true", "Allow"]]],
  ["drop", "Columns to drop"],
  ["keep", "Columns to keep"],
  ["categorical", "Category columns"],
  ["text", "Text columns"],
  ["id_column", "Id column"],
  ["weight_column", "Weight column"],
  ["group_column", "Group column"],
  ["format", "Format", FORMATS.map((one) => [one, one.toUpperCase()])],
  [
    "index_base",
    "First index in LIBSVM",
    [
      ["0", "0"],
      ["1", "1"],
    ],
  ],
  ["encoding", "Encoding"],
  ["sheet", "Sheet"],
  ["skip_lines", "Lines to skip"],
];

/** Give fields for the options with these `names`, or for all. `onchange` hears of a choice. */
export function optionFields(names, onchange) {
  const control = ([name, label, choices]) => {
    const usual = ["", name === "one_label" ? "Refuse" : "Detect"];
    return field(
      label,
      choices ? select([usual, ...choices], "", { name, onchange }) : el("input", { name }),
    );
  };
  return el("div.fields", OPTIONS.filter(([name]) => !names || names.includes(name)).map(control));
}

/** For a page without these fields: call the options in a message by their labels. */
export const withOptionLabels = (text) =>
  OPTIONS.reduce((said, [name, label]) => said.replaceAll(`\`${name}\``, `“${label}”`), text);

/** The options that are set in a form. */
export const givenOptions = (form) =>
  Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
