// The choices about single columns: the optional ones to train on, and a direction for a curve.

import { el, field, put, select } from "../dom.js";
import { featureNamer } from "../rows.js";

const MOST_DIRECTIONS = 100;
const DIRECTIONS = [
  ["", "Any shape"],
  ["up", "Only up"],
  ["down", "Only down"],
];

export class ColumnChoices {
  #used = new Map();
  #directions = new Map();
  #optional = el("div.stack");
  #monotone = el("details");
  node = el("div.stack.columns", this.#monotone, this.#optional);

  /** What was chosen for a column stays, if this dataset has it too. */
  show(dataset) {
    const named = featureNamer(dataset);
    const kept = (controls, names, make) =>
      new Map(names.map((name) => [name, controls.get(name) ?? make()]));
    const optional = dataset.optional_columns;
    this.#used = kept(
      this.#used,
      optional.map(({ name }) => name),
      () => el("input", { type: "checkbox" }),
    );
    put(
      this.#optional,
      optional.map(({ name, kind }) =>
        el(
          "label.check",
          this.#used.get(name),
          `Use ${named(name)} as ${kind === "text" ? "" : "a "}${kind}`,
        ),
      ),
    );
    const isNumber = (name) =>
      !Object.hasOwn(dataset.categories, name) && !dataset.text.includes(name);
    const numbers = (dataset.feature_names ?? []).filter(isNumber).slice(0, MOST_DIRECTIONS);
    this.#directions = kept(this.#directions, numbers, () => select(DIRECTIONS));
    put(
      this.#monotone,
      el("summary", "Keep curves to one direction"),
      el("p.note", "Up means that a higher cell never speaks less for the positive label."),
      el(
        "div.fields",
        [...this.#directions].map(([name, control]) => field(named(name), control)),
      ),
    );
  }

  offerDirections(isOffered) {
    this.#monotone.hidden = !isOffered;
  }

  /** The fields of a request. */
  read() {
    const use = [...this.#used].filter(([, box]) => box.checked).map(([name]) => name);
    const directions = [...this.#directions]
      .map(([name, control]) => [name, control.value])
      .filter(([, direction]) => direction && !this.#monotone.hidden);
    return {
      use: use.length ? use : undefined,
      monotone: directions.length ? Object.fromEntries(directions) : undefined,
    };
  }
}
