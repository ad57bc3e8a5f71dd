// The options that overrule how the server reads a file.

import { el, field, put, select } from "../dom.js";
import { columnName, featureColumns } from "../rows.js";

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
  ["drop", "Columns to drop"],
  ["keep", "Columns to keep"],
  ["categorical", "Category columns"],
  ["text", "Text columns"],
  ["id_column", "Id column"],
  ["weight_column", "Weight column"],
  ["group_column", "Group column"],
  ["encoding", "Encoding"],
  ["sheet", "Sheet"],
  ["skip_lines", "Lines to skip"],
];

/** The form lasts as long as its file, so a choice stays whatever becomes of a reading. */
export class ReadingForm {
  #label = {};
  #columns = [];
  #detected;
  #labelFields = el("div.fields");
  #hasNoGroups = el("input", { type: "checkbox", onchange: () => this.onchange() });

  /** `top` and `bottom` go around the label's field. `onchange` is to read the file again. */
  constructor(top, bottom, onchange) {
    this.onchange = onchange;
    const control = ([name, label, choices]) =>
      field(
        label,
        choices
          ? select([["", "Detect"], ...choices], "", { name, onchange })
          : el("input", { name }),
      );
    const onsubmit = (event) => {
      event.preventDefault();
      onchange();
    };
    this.panel = el(
      "details",
      el("summary", "Reading options"),
      el("div.fields", OPTIONS.map(control)),
      el("label", this.#hasNoGroups, " No groups, even if ids repeat"),
      el("button", "Read again"),
    );
    this.node = el("form.stack", { onsubmit }, top, this.#labelFields, bottom, this.panel);
  }

  get options() {
    const given = [...new FormData(this.node)].filter(([, value]) => value !== "");
    const groups = this.#hasNoGroups.checked ? { group_column: "" } : {};
    return { ...groups, ...Object.fromEntries(given), ...this.#label };
  }

  showRead(dataset) {
    this.#columns = columnsOf(dataset);
    this.#detected = dataset.detected.label_index;
    this.#offer(this.#columns, this.#detected, false);
  }

  /** `likely` may name columns to try. If the file was never read, the others can be typed. */
  showRefused(likely = []) {
    const isKnown = this.#columns.length > 0;
    const columns = isKnown ? this.#columns : likely.map((key) => [key, columnName(key)]);
    const { label_index: index, label_column: name } = this.#label;
    const chosen = index ?? columns.find(([, text]) => text === name)?.[0];
    this.#offer(columns, chosen ?? name ?? this.#detected, !isKnown || index >= columns.length);
    if (!likely.length) this.panel.open = true;
  }

  #offer(columns, chosen, canBeTyped) {
    const hadFocus = this.#labelFields.contains(document.activeElement);
    const at = columns.findIndex(([key]) => key === chosen);
    const choose = (key) => {
      this.#label =
        key === undefined
          ? {}
          : { [typeof key === "number" ? "label_index" : "label_column"]: key };
    };
    const onchange = ({ target }) => {
      choose(columns[target.value]?.[0]);
      this.onchange();
    };
    const oninput = ({ target: { value } }) =>
      choose(/^\d+$/.test(value) ? Number(value) : value || undefined);
    const names = { "data-names": "label_column label_index" };
    const choices = [
      ...(at < 0 ? [["", "Detect"]] : []),
      ...columns.map(([, text], place) => [place, text]),
    ];
    const typed = el("input", {
      ...names,
      oninput,
      value: at < 0 ? chosen : "",
      placeholder: "Name or number",
    });
    put(
      this.#labelFields,
      columns.length > 0 && field("Label column", select(choices, at, { ...names, onchange })),
      canBeTyped && field(columns.length ? "Or another column" : "Label column", typed),
    );
    if (hadFocus) this.#labelFields.querySelector("select, input")?.focus();
  }
}

/** Give the place and the name of each column of the file, the label and dropped ones too. */
function columnsOf(dataset) {
  const { detected, feature_names: names } = dataset;
  const known = new Map([
    ...(featureColumns(dataset) ?? []).map((column, at) => [column, names?.[at]]),
    ...(detected.drop_indices ?? []).map((column, at) => [column, detected.drop[at]]),
    [detected.label_index, detected.label_column],
  ]);
  const isNamed = typeof detected.label_column === "string";
  return Array.from({ length: detected.n_columns ?? 0 }, (_, at) => [
    at,
    columnName((isNamed && known.get(at)) || at),
  ]);
}
