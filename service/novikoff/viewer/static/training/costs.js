// The two fields for what each kind of error costs.

import { el, field } from "../dom.js";

const LABELS = { false_positive: "Cost of a false alarm", false_negative: "Cost of a miss" };

/** Give the `fields`, and functions to `fill` and `read` them. They read as null unless both hold a cost. */
export function costInputs(given) {
  const inputs = Object.keys(LABELS).map((name) =>
    el("input", { name, type: "number", step: "any", min: 1e-12, max: 1e12 }),
  );
  const fill = (costs) => inputs.forEach((input) => (input.value = costs?.[input.name] ?? ""));
  const read = () =>
    inputs.every((input) => input.value && input.validity.valid)
      ? Object.fromEntries(inputs.map((input) => [input.name, Number(input.value)]))
      : null;
  fill(given);
  return { inputs, fields: inputs.map((input) => field(LABELS[input.name], input)), fill, read };
}
