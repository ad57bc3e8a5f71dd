// The form that starts a run.

import { runLink } from "../address.js";
import { call } from "../api.js";
import { el, failure, field, put, select } from "../dom.js";
import { KERNELS, heading } from "../format.js";
import { ruleOf, rules, tuningOf } from "../rules.js";

const ORDERS = [
  ["cyclic", "As given"],
  ["shuffle", "Shuffled"],
  ["random_mistake", "Random mistake"],
];
const PREDICTORS = [
  ["last", "Last step"],
  ["pocket", "Pocket"],
  ["best_epoch", "Best epoch"],
  ["averaged", "Averaged"],
];

const numeric = (attributes) => el("input", { type: "number", step: "any", min: 0, ...attributes });
const takesKernel = (rule) => rule.parameters.includes("kernel");

function ruleSelect(suggested) {
  const options = rules.map((rule) => [rule.name, rule.title]);
  return select(options, suggested.kernel && rules.find(takesKernel)?.name);
}

/** `entered` keeps what the user has set, for the form that follows when a file is read again. */
export function trainingForm(dataset, suggested = {}, entered, onTrained) {
  const labels = dataset.labels.map((one) => one.label);
  const usual = labels.length === 2 ? `${labels[1]} (the greater)` : "Each against the rest";
  const tuning = new Map(rules.flatMap(tuningOf).map((one) => [one.name, one]));
  const controls = {
    algorithm: ["Rule", ruleSelect(suggested)],
    kernel: ["Kernel", select(Object.entries(KERNELS), suggested.kernel)],
    gamma: ["Gamma", numeric({ value: 1, required: true })],
    degree: ["Degree", numeric({ value: 2, min: 1, step: 1, required: true })],
    positive: [
      "Positive label",
      select([["", usual], ...labels.map((label, at) => [at, String(label)])]),
    ],
    epochs: ["Most epochs", numeric({ value: 1000, min: 1, step: 1, required: true })],
    order: ["Order of rows", select(ORDERS)],
    seed: [
      "Seed",
      el("input", { value: 0, inputmode: "numeric", pattern: "[0-9]+", required: true }),
    ],
    predictor: ["Predict with", select(PREDICTORS)],
    name: ["Name", el("input", { value: dataset.name })],
  };
  for (const { name, minimum } of tuning.values())
    controls[name] = [heading(name), numeric({ placeholder: "Default", min: minimum })];
  const fields = Object.fromEntries(
    Object.entries(controls).map(([name, pair]) => [name, field(...pair)]),
  );
  const value = (name) => (fields[name].hidden ? "" : controls[name][1].value);
  const numberOf = (name) => (value(name) ? Number(value(name)) : undefined);
  const standardize = el("input", { type: "checkbox" });
  const bias = el("input", { type: "checkbox", checked: true });
  const [about, trouble, submit] = [el("p.note"), el("div"), el("button.primary", "Train")];
  const inputs = { standardize, bias };
  for (const [name, [, input]] of Object.entries(controls)) inputs[name] = input;
  delete inputs.positive; // Its choices depend on the label column.
  for (const [name, input] of Object.entries(inputs)) {
    const property = input.type === "checkbox" ? "checked" : "value";
    if (name in entered) input[property] = entered[name];
    input.addEventListener("change", () => (entered[name] = input[property]));
  }

  function showWhatApplies() {
    const applies = (name, shown) => (fields[name].hidden = controls[name][1].disabled = !shown);
    const rule = ruleOf({ algorithm: value("algorithm") });
    for (const name of ["kernel", ...tuning.keys()]) applies(name, rule.parameters.includes(name));
    applies("gamma", ["polynomial", "rbf"].includes(value("kernel")));
    applies("degree", value("kernel") === "polynomial");
    applies("order", rule.orders.length > 1);
    if (!("order" in entered)) inputs.order.value = rule.orders[0];
    applies("seed", ["shuffle", "random_mistake"].includes(value("order")));
    put(about, rule.description);
  }

  const request = () => ({
    dataset_id: dataset.id,
    name: value("name") || undefined,
    algorithm: value("algorithm"),
    kernel: value("kernel")
      ? { type: value("kernel"), gamma: numberOf("gamma"), degree: numberOf("degree") }
      : undefined,
    positive_label: labels[numberOf("positive")],
    max_epochs: numberOf("epochs"),
    ...Object.fromEntries([...tuning.keys()].map((name) => [name, numberOf(name)])),
    order: value("order") || undefined,
    seed: value("seed") ? BigInt(value("seed")) : undefined,
    predictor: value("predictor"),
    standardize: standardize.checked,
    fit_bias: bias.checked,
  });

  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    put(trouble);
    try {
      const run = await call("POST", "/v1/train", { json: request() });
      onTrained();
      location.assign(runLink(run.id));
    } catch (error) {
      put(trouble, failure(error));
    }
    submit.disabled = false;
  }

  const group = (...names) =>
    el(
      "div.fields",
      names.map((name) => fields[name]),
    );
  showWhatApplies();
  return el(
    "form.stack.training",
    { onsubmit, onchange: showWhatApplies, "aria-label": "Training options" },
    fields.algorithm,
    about,
    group("kernel", "gamma", "degree", "epochs"),
    fields.positive,
    el("label.check", standardize, "Standardize the features"),
    el(
      "details",
      el("summary", "More options"),
      group(...tuning.keys(), "predictor", "order", "seed", "name"),
      el("label.check", bias, "Fit a bias"),
    ),
    trouble,
    submit,
  );
}
