// The form that overrules how the server reads an upload, and which column is its label.

import { el, field, put, select } from "../dom.js";
import { givenOptions, optionFields } from "../file-options.js";
import { columnName, featureColumns } from "../rows.js";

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
    const onsubmit = (event) => {
      event.preventDefault();
      onchange();
    };
    this.panel = el(
      "details",
      el("summary", "Reading options"),
      optionFields(null, onchange),
      el("label", this.#hasNoGroups, " No groups, even if ids repeat"),
      el("button", "Read again"),
    );
    this.node = el("form.stack", { onsubmit }, top, this.#labelFields, bottom, this.panel);
  }

  get options() {
    const groups = this.#hasNoGroups.checked ? { group_column: "" } : {};
    return { ...groups, ...givenOptions(this.node), ...this.#label };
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
