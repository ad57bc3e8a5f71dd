// The form that starts a run with a rule of the user's choice.

import { form } from "../actions.js";
import { el, field, put, select } from "../dom.js";
import { KERNELS, heading } from "../format.js";
import { isOnlySolved, ruleOf, rules, tuningOf } from "../rules.js";
import { costInputs } from "./costs.js";

const ORDERS = [
  // With no order in the request, a rule that has a solver uses it.
  ["", "All at once"],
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

const VALIDATIONS = [
  ["The training rows", undefined],
  ["5 folds", { folds: 5 }],
  ["A fifth, held out", { fraction: 0.2 }],
];

const COPIES = [
  ["", "Let the server tell"],
  ["together", "Hold out together"],
  ["apart", "Deal apart"],
];

const numeric = (attributes) => el("input", { type: "number", step: "any", min: 0, ...attributes });
const takesKernel = (rule) => rule.parameters.includes("kernel");

function ruleSelect(suggested) {
  const options = rules.map((rule) => [rule.name, rule.title]);
  return select(options, suggested.kernel && rules.find(takesKernel)?.name);
}

/**
 * `columns` are the `ColumnChoices`. `train` gets the fields of the request, and controls have the
 * names of those fields.
 */
export function byHand(suggested, columns, train) {
  const tuning = new Map(rules.flatMap(tuningOf).map((one) => [one.name, one]));
  const controls = {
    algorithm: ["Rule", ruleSelect(suggested)],
    kernel: ["Kernel", select(Object.entries(KERNELS), suggested.kernel)],
    gamma: ["Gamma", numeric({ value: 1, required: true })],
    degree: ["Degree", numeric({ value: 2, min: 1, step: 1, required: true })],
    max_epochs: ["Most epochs", numeric({ value: 1000, min: 1, step: 1, required: true })],
    validation: ["Measure on", select(VALIDATIONS.map(([text], at) => [at, text]))],
    pairs: ["Most pairs of columns", numeric({ value: 0, max: 100, step: 1, required: true })],
    copies: ["Identical rows", select(COPIES)],
    order: ["Order of rows", select(ORDERS)],
    seed: [
      "Seed",
      el("input", { value: 0, inputmode: "numeric", pattern: "[0-9]+", required: true }),
    ],
    predictor: ["Predict with", select(PREDICTORS)],
    name: ["Name", el("input", { placeholder: "The dataset's" })],
  };
  for (const { name, minimum } of tuning.values())
    controls[name] = [heading(name), numeric({ placeholder: "Default", min: minimum })];
  const fields = {};
  for (const [name, [label, control]] of Object.entries(controls))
    fields[name] = field(label, Object.assign(control, { name }));
  const value = (name) => (fields[name].hidden ? "" : controls[name][1].value.trim());
  const numberOf = (name) => (value(name) ? Number(value(name)) : undefined);
  const standardize = el("input", { type: "checkbox", name: "standardize" });
  const bias = el("input", { type: "checkbox", name: "fit_bias", checked: true });
  const curves = el("input", { type: "checkbox", name: "curves" });
  const costs = costInputs();
  const threshold = el("div.fields.costs", costs.fields);
  const about = el("p.note");
  let hasChosenOrder = false;

  function showWhatApplies(event) {
    const applies = (name, shown) => (fields[name].hidden = controls[name][1].disabled = !shown);
    const rule = ruleOf({ algorithm: value("algorithm") });
    for (const name of ["kernel", ...tuning.keys()]) applies(name, rule.parameters.includes(name));
    applies("gamma", ["polynomial", "rbf"].includes(value("kernel")));
    applies("degree", value("kernel") === "polynomial");
    applies("order", rule.orders.length > 1);
    applies("predictor", !isOnlySolved({ algorithm: rule.name }));
    const canSolve =
      rule.parameters.includes("solver") && ["", "last"].includes(value("predictor"));
    const order = controls.order[1];
    const [atOnce] = order.options;
    if (event?.target === order) hasChosenOrder = !atOnce.selected;
    atOnce.hidden = atOnce.disabled = !canSolve;
    if (!hasChosenOrder) order.value = canSolve ? "" : rule.orders[0];
    applies("seed", ["shuffle", "random_mistake"].includes(value("order")));
    applies("pairs", curves.checked);
    // Only the rule that gives probabilities can keep a curve to one direction.
    columns.offerDirections(curves.checked && isOnlySolved({ algorithm: rule.name }));
    const isValidated = Boolean(VALIDATIONS[value("validation")][1]);
    applies("copies", isValidated);
    threshold.hidden = !isValidated;
    const required = costs.inputs.some((input) => input.value);
    for (const input of costs.inputs) Object.assign(input, { required, disabled: !isValidated });
    put(about, rule.description);
  }

  const validation = (rows) => rows && { ...rows, copies: value("copies") || undefined };
  const request = () => ({
    ...(value("name") && { name: value("name") }),
    algorithm: value("algorithm"),
    kernel: value("kernel")
      ? { type: value("kernel"), gamma: numberOf("gamma"), degree: numberOf("degree") }
      : undefined,
    max_epochs: numberOf("max_epochs"),
    validation: validation(VALIDATIONS[value("validation")][1]),
    threshold: !threshold.hidden && costs.read() ? { costs: costs.read() } : undefined,
    curves: curves.checked,
    pairs: numberOf("pairs"),
    ...columns.read(),
    ...Object.fromEntries([...tuning.keys()].map((name) => [name, numberOf(name)])),
    order: value("order") || undefined,
    seed: value("seed") ? BigInt(value("seed")) : undefined,
    predictor: value("predictor") || undefined,
    standardize: standardize.checked,
    fit_bias: bias.checked,
  });

  const group = (...names) =>
    el(
      "div.fields",
      names.map((name) => fields[name]),
    );
  const node = form(
    "form.stack",
    "Training options",
    () => train(request()),
    fields.algorithm,
    about,
    group("kernel", "gamma", "degree", "max_epochs"),
    el("label.check", curves, "Give each column a curve"),
    group("pairs"),
    columns.node,
    fields.validation,
    threshold,
    el("label.check", standardize, "Standardize the features"),
    el(
      "details",
      el("summary", "More options"),
      group(...tuning.keys(), "predictor", "order", "seed", "name"),
      fields.copies,
      el("label.check", bias, "Fit a bias"),
    ),
    el("button", "Train"),
  );
  node.addEventListener("change", showWhatApplies);
  threshold.addEventListener("input", showWhatApplies);
  showWhatApplies();
  return node;
}
