// What a run's report says beside its figures: the data, the method, the warnings and the proof.

import { el, facts, section, warningList } from "../dom.js";
import { count, datasetName, moment, number, percent, setting, whole, words } from "../format.js";
import { labelColumn } from "../rows.js";
import { isSolved, isStreamed, ruleName, ruleOf, tuningOf } from "../rules.js";

const LISTED_LABELS = 10;
const SYMBOLS = { learning_rate: "η" };
// How to read the file otherwise is no part of a report.
const ADVICE = /(?<=\.) `[a-z_]+`[^."]*\./g;

/** The rule and its settings, each in a few words or false. */
export const settingsOf = (run, { params } = run) => [
  ruleName(run),
  ...tuningOf(ruleOf(params)).map(
    ({ name }) =>
      params[name] !== null && `${SYMBOLS[name] ?? words(name)} = ${number(params[name])}`,
  ),
  params.curves && "curves",
  params.pairs > 0 && `up to ${count(params.pairs, "pair")}`,
  isSolved(params)
    ? isStreamed(params)
      ? "streamed"
      : "by Newton's method"
    : params.order !== "cyclic" && `${words(params.order)}, seed ${params.seed}`,
  params.predictor !== "last" && `${words(params.predictor)} predictor`,
  params.landmarks && count(params.landmarks, "landmark"),
  params.standardize && "standardized",
  params.class_weight && "class weights",
  !params.fit_bias && "no bias",
];

function measuredOn({ params: { validation, seed } }) {
  if (!validation) return "Only the training rows";
  if (validation.dataset_id) return `The dataset ${validation.dataset_id}`;
  const rows = validation.folds
    ? count(validation.folds, "fold")
    : `${percent(validation.fraction)} of the rows, held out${validation.refit ? " of another fit" : ""}`;
  return `${rows}, ${validation.split === "last" ? "in order of time" : `drawn with seed ${seed}`}`;
}

function data(dataset) {
  const { labels, detected } = dataset;
  const listed = labels.slice(0, LISTED_LABELS).map((one) => `${one.label} (${whole(one.count)})`);
  if (labels.length > LISTED_LABELS) listed.push(`${whole(labels.length - LISTED_LABELS)} more`);
  return [
    ["Dataset", `${datasetName(dataset)}, added ${moment(dataset.created_at)}`],
    ["Size", `${count(dataset.n_rows, "row")}, ${count(dataset.n_features, "feature")}`],
    [labelColumn(dataset) ? `Labels, in ${labelColumn(dataset)}` : "Labels", listed.join(", ")],
    dataset.has_weights && ["Weights", String(detected.weight_column ?? "Given")],
    dataset.has_groups && ["Groups", String(detected.group_column ?? "Given")],
    ["SHA-256", el("code", dataset.sha256)],
  ];
}

function method({ run, featureName }) {
  const { params } = run;
  const kept = Object.entries(params.monotone ?? {}).map(
    ([name, way]) => `${featureName(name)} ${way}`,
  );
  return [
    ["Model", settingsOf(run).filter(Boolean).join(", ")],
    kept.length > 0 && ["Kept to one direction", kept.join(", ")],
    params.use?.length > 0 && ["Optional columns", params.use.join(", ")],
    ["Measured on", measuredOn(run)],
    params.threshold && ["Threshold by", setting(params.threshold)],
    params.continue_from && ["Continues the run", el("code", params.continue_from)],
    ["Run", [el("code", run.id), `, started ${moment(run.created_at)}`]],
  ];
}

function proof({ run, classifier: { objective, separable }, isJoint }) {
  const { primal, dual } = objective ?? {};
  return [
    objective && ["Objective reached", number(primal, 8)],
    objective && ["Least possible", number(Math.max(0, dual), 8)],
    objective && ["Relative gap", number(Math.max(0, primal - dual) / primal, 2)],
    ["Converged", run.converged ? "Yes" : "No"],
    !isJoint && separable !== null && ["Rows are separable", separable ? "Yes" : "No"],
  ];
}

export function reportSection(source) {
  const { run, dataset } = source;
  const warnings = [...run.warnings, ...dataset.warnings].map((text) => text.replace(ADVICE, ""));
  const block = (name, content) => el("div.stack", el("h3", name), content);
  const node = section(
    "Data, method and proof",
    el(
      "div.card.pair",
      block("Data", facts(data(dataset))),
      block("Method", facts(method(source))),
      block("Proof of the fit", facts(proof(source))),
      block("Warnings", warnings.length ? warningList(warnings) : el("p.note", "None.")),
    ),
  );
  node.classList.add("report");
  return node;
}
