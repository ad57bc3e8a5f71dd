// A form that predicts one row, and shows why. It starts with a row of the dataset.

import { action, form } from "../actions.js";
import { Problem, call, stringify } from "../api.js";
import { bar } from "../bars.js";
import { el, facts, field, put, select, table, warningList } from "../dom.js";
import { number, percent, shortened, signed } from "../format.js";
import { featureNamer, readRows } from "../rows.js";

const [MOST_FIELDS, MOST_CHOICES, SHOWN_LABELS] = [100, 200, 3];

const hasFields = ({ sparse, n_features: n, feature_names: names }) =>
  !sparse && names && n <= MOST_FIELDS;

/** A row as a request would send it, with those of its optional columns that are `used`. */
export function asRequest(dataset, { features, optional = {} }, used = []) {
  if (!hasFields(dataset)) return features;
  return Object.fromEntries([
    ...dataset.feature_names.map((name, at) => [name, features[at]]),
    ...Object.entries(optional).filter(([name]) => used?.includes(name)),
  ]);
}

/** Give a column's control, and a function that reads it. An empty one is a missing cell. */
function cellControl(dataset, name, value) {
  const known = Object.hasOwn(dataset.categories, name) && dataset.categories[name];
  if (known && known.length <= MOST_CHOICES) {
    const choices = [...known.map((one, at) => [at, String(one)]), ["", "missing"]];
    const control = select(choices, known.includes(value) ? known.indexOf(value) : "");
    return [control, () => known[control.value] ?? null];
  }
  const optional = dataset.optional_columns.find((one) => one.name === name);
  const isNumber = !known && dataset.feature_names.includes(name);
  const isText = dataset.text.includes(name) || (!isNumber && optional?.kind === "text");
  const control = isText
    ? el("textarea", { rows: 4 })
    : el("input", isNumber ? { type: "number", step: "any" } : {});
  control.value = value ?? "";
  if (isText) return [control, () => control.value];
  return [
    control,
    () => (control.value === "" ? null : isNumber ? Number(control.value) : control.value),
  ];
}

/** Give the fields for a row, and a function that reads them. */
function rowEditor(dataset, row, used) {
  if (hasFields(dataset)) {
    const named = featureNamer(dataset);
    const given = asRequest(dataset, row, used);
    // An object lists first the names that look like numbers, so its own order will not do.
    const names = new Set([...dataset.feature_names, ...Object.keys(given)]);
    const cells = [...names].map((name) => [name, ...cellControl(dataset, name, given[name])]);
    return [
      cells.map(([name, control]) => field(named(name), control)),
      () => Object.fromEntries(cells.map(([name, , read]) => [name, read()])),
    ];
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

/** Give a function from a column's name to its cell, in a row as it was sent. */
function cellsOf(row, { feature_names: names, sparse }) {
  if (Array.isArray(row)) return (name) => row[names?.indexOf(name) ?? Number(name.slice(1))];
  return (name) => (Object.hasOwn(row, name) ? row[name] : sparse ? 0 : null);
}

/** `onrow` gets the cells of each row that is answered, by `cellsOf`, and null once that is edited. */
export async function tryingForm(path, run, dataset, onrow = () => {}) {
  const [fields, origin, answer] = [
    el("div.fields", { oninput: forget }),
    el("p.note"),
    el("div.stack", { role: "status" }),
  ];
  let [read, edits] = [null, 0];

  function forget() {
    edits += 1;
    put(answer, el("p.empty", "Press Predict to see this row's answer, and the reasons for it."));
    onrow(null);
  }

  async function load(wanted) {
    const [row] = await readRows(dataset, [wanted]);
    let content;
    [content, read] = rowEditor(dataset, row, run.params.use);
    put(fields, content);
    put(origin, `This began as row ${row.row} of the dataset, which has the label ${row.label}.`);
    forget();
  }

  async function predict() {
    forget();
    const [row, asked] = [read(), edits];
    const query = { include: "contributions" };
    const found = await call("POST", path, { query, json: { features: [row] } });
    if (asked !== edits) return;
    put(answer, explained(found, run, dataset));
    onrow(cellsOf(row, dataset));
  }

  await load(0);
  const another = action("Another row", () => load(Math.floor(Math.random() * dataset.n_rows)));
  const controls = el("div.controls", el("button.primary", "Predict"), another);
  const editor = el("div.stack", el("h3", "Try a row"), origin, fields, controls);
  return form("form.trying", "Try a row", predict, editor, answer);
}

function explained(answer, run, dataset) {
  const { labels, scores, probabilities, warnings } = answer;
  const likeliest = (probabilities?.[0] ?? [])
    .map((share, at) => [share, run.labels[at]])
    .sort((a, b) => b[0] - a[0])
    .slice(0, SHOWN_LABELS);
  const threshold = run.validation?.threshold;
  return [
    facts([
      ["Predicted", String(labels[0] ?? "the rest")],
      !probabilities && ["Score", number(Math.max(...scores[0]))],
      ...likeliest.map(([share, name]) => [`Probability of ${name}`, percent(share)]),
    ]),
    warningList(warnings ?? []),
    reasons(answer, featureNamer(dataset)),
    el(
      "p.note",
      `Whatever adds to the score speaks for ${answer.explained_labels[0]}.`,
      threshold && ` The threshold is at a score of ${number(threshold.score, 3)}.`,
    ),
  ];
}

/** Each bar begins where the one above it ends, from the base score to the row's own. */
function reasons({ base_scores: [base], contributions: [entries] }, named) {
  const sums = [base];
  for (const { contribution } of entries) sums.push(sums.at(-1) + contribution);
  const [low, high] = [Math.min(...sums), Math.max(...sums)];
  const share = (score) => (high > low ? (score - low) / (high - low) : 0.5);
  const end = (name, score) => [
    el("strong", name),
    "",
    el("strong", number(score)),
    bar(["end", share(score)]),
  ];
  const step = ({ columns, cells, word, contribution }, at) => {
    const text = word ?? cells.map((cell) => cell ?? "missing").join(", ");
    const ends = [share(sums[at]), share(sums[at + 1])].sort((a, b) => a - b);
    return [
      columns.map(named).join(" × ") || "All the rest",
      shortened(text, 60),
      signed(contribution, 4),
      bar([contribution < 0 ? "against" : "for", ...ends]),
    ];
  };
  return table(
    "Contributions",
    ["Reason", "Cell", "Adds", ""],
    [end("Base score", base), ...entries.map(step), end("Score", sums.at(-1))],
  );
}
