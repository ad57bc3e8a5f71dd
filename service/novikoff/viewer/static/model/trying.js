// A form that predicts one row, and shows why. It starts with a row of the dataset.

import { action, form } from "../actions.js";
import { Problem, call, stringify } from "../api.js";
import { signedTable } from "../bars.js";
import { el, facts, field, prose, put, select } from "../dom.js";
import { hasKernel, number, percent } from "../format.js";
import { featureNamer, readRows } from "../rows.js";

const [MOST_FIELDS, MOST_CHOICES, SHOWN_LABELS] = [100, 200, 3];

const hasFields = ({ sparse, n_features: n, feature_names: names }) =>
  !sparse && names && n <= MOST_FIELDS;

/** A row as a request would send it. */
export const asRequest = (dataset, { features }) =>
  hasFields(dataset)
    ? Object.fromEntries(dataset.feature_names.map((name, at) => [name, features[at]]))
    : features;

/** Give a column's control, and a function that reads it. An empty one is a missing cell. */
function cellControl(dataset, name, value) {
  const known = Object.hasOwn(dataset.categories, name) && dataset.categories[name];
  if (known && known.length <= MOST_CHOICES) {
    const choices = [...known.map((one, at) => [at, String(one)]), ["", "missing"]];
    const control = select(choices, known.includes(value) ? known.indexOf(value) : "");
    return [control, () => known[control.value] ?? null];
  }
  const isText = dataset.text.includes(name);
  const control = isText
    ? el("textarea", { rows: 4 })
    : el("input", known ? {} : { type: "number", step: "any" });
  control.value = value ?? "";
  if (isText) return [control, () => control.value];
  return [
    control,
    () => (control.value === "" ? null : known ? control.value : Number(control.value)),
  ];
}

/** Give the fields for a row, and a function that reads them. */
function rowEditor(dataset, row) {
  if (hasFields(dataset)) {
    const [names, named] = [dataset.feature_names, featureNamer(dataset)];
    const cells = names.map((name, at) => cellControl(dataset, name, row.features[at]));
    const fields = cells.map(([control], at) => field(named(names[at]), control));
    return [fields, () => cells.map(([, read]) => read())];
  }
  const text = el("textarea", { rows: 6 }, stringify(row.features));
  const read = () => {
    try {
      return JSON.parse(text.value);
    } catch (error) {
      throw new Problem(`The row is not JSON: ${error.message}`);
    }
  };
  return [field("The row, as JSON", text), read];
}

export async function tryingForm(path, run, dataset) {
  const [fields, origin, answer] = [
    el("div.fields"),
    el("p.note"),
    el("div.stack", { role: "status" }),
  ];
  const include = hasKernel(run) || run.params.landmarks ? null : "contributions";
  let read = null;

  async function load(wanted) {
    const [row] = await readRows(dataset, [wanted]);
    let content;
    [content, read] = rowEditor(dataset, row);
    put(fields, content);
    put(origin, `This began as row ${row.row} of the dataset, which has the label ${row.label}.`);
    put(answer);
  }

  async function predict() {
    put(answer);
    const json = { features: [read()] };
    put(answer, explained(await call("POST", path, { query: { include }, json }), run, dataset));
  }

  await load(0);
  const another = action("Another row", () => load(Math.floor(Math.random() * dataset.n_rows)));
  const controls = el("div.controls", el("button.primary", "Predict"), another);
  return form(
    "form.stack.trying",
    "Try a row",
    predict,
    el("h3", "Try a row"),
    origin,
    fields,
    controls,
    answer,
  );
}

function explained(
  { labels: [label], scores: [scores], probabilities, contributions, warnings },
  run,
  dataset,
) {
  const named = featureNamer(dataset);
  const row = ({ feature, cells, word, value, weight, contribution }) => {
    // Neither a curve nor the rest is a value times a weight.
    const isProduct = cells.length > 0 && (!run.params.curves || word !== undefined);
    const factors = isProduct
      ? [number(value), number(weight)]
      : [cells.map((cell) => cell ?? "missing").join(", "), ""];
    return { cells: [named(feature), ...factors, number(contribution)], size: contribution };
  };
  const likeliest = (probabilities?.[0] ?? [])
    .map((share, at) => [share, run.labels[at]])
    .sort((a, b) => b[0] - a[0])
    .slice(0, SHOWN_LABELS);
  return [
    facts([
      ["Predicted", String(label ?? "the rest")],
      ["Score", number(Math.max(...scores))],
      ...likeliest.map(([share, name]) => [`Probability of ${name}`, percent(share)]),
    ]),
    el(
      "ul.warnings",
      warnings?.map((text) => el("li", prose(text))),
    ),
    contributions?.[0].length > 0 &&
      signedTable(
        "Contributions",
        ["Feature", "Value", "Weight", "Adds"],
        contributions[0].map(row),
      ),
  ];
}
