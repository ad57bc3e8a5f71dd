// The top of a run's page: what was trained, and how it ended.

import { linkTo } from "../address.js";
import { el, facts, link, prose, title } from "../dom.js";
import { count, datasetName, duration, number, percent, runName, whole, words } from "../format.js";
import { paragraphsOf } from "../messages.js";
import { labelColumn } from "../rows.js";
import { isSolved, ruleName, ruleOf, tuningOf } from "../rules.js";
import { findingOf, sign, verdictOf } from "../verdict.js";

const SYMBOLS = { learning_rate: "η" };
const SETTLED = ["converged", "tolerance"];
const ABOUT_ONE = /^(".*?"|\S+) against the rest: /;

export function runTitle(run, dataset, ...controls) {
  const { params } = run;
  const parts = [
    link(datasetName(dataset), linkTo({ dataset: dataset.id })),
    labelColumn(dataset) && `label: ${labelColumn(dataset)}`,
    count(dataset.n_rows, "row"),
    count(dataset.n_features, "feature"),
    ruleName(run),
    ...tuningOf(ruleOf(params)).map(
      ({ name }) =>
        params[name] !== null && `${SYMBOLS[name] ?? words(name)} = ${number(params[name])}`,
    ),
    isSolved(params)
      ? "by Newton's method"
      : params.order !== "cyclic" && `${words(params.order)}, seed ${params.seed}`,
    params.predictor !== "last" && `${words(params.predictor)} predictor`,
    params.landmarks && count(params.landmarks, "landmark"),
    params.standardize && "standardized",
    params.class_weight && "class weights",
    !params.fit_bias && "no bias",
    Object.entries(run.tags).map((pair) => pair.join(":")),
  ];
  return title(runName(run), parts, controls);
}

export const classifierFinding = ({ params }, { separable, stop_reason: stop }) =>
  findingOf({ params, separable, converged: SETTLED.includes(stop) });

function headline(run, classifier) {
  const { status, validation, classifiers } = run;
  if (validation && status === "succeeded") {
    const tone = run.explanation.includes("no better than the baseline") ? "open" : "good";
    return { tone, text: `${percent(validation.accuracy)} right on held-out rows` };
  }
  if (status !== "succeeded" || classifiers.length === 1) return verdictOf(run);
  const { tone, text } = classifierFinding(run, classifier);
  return { tone, text: `${classifier.positive_label} against the rest: ${text.toLowerCase()}` };
}

function paragraphs(run, { positive_label: label }) {
  const own = typeof label === "string" ? JSON.stringify(label) : String(label);
  const isWanted = (text) =>
    (text.match(ABOUT_ONE)?.[1] ?? own) === own && !text.startsWith("For the others");
  return paragraphsOf(run).filter(isWanted);
}

export function verdictCard({ run, classifier, featureName }) {
  const { tone, text } = headline(run, classifier);
  const { validation } = run;
  return el(
    "section.card.outcome",
    { "aria-label": "Verdict" },
    el(
      "div.stack",
      el("h2.verdict", sign(tone), text),
      el(
        "div.stack.explanation",
        paragraphs(run, classifier).map((one) =>
          el(
            "p",
            prose(one.replace(/(?<=olumn )"(x\d+)"/g, (_, name) => `"${featureName(name)}"`)),
          ),
        ),
      ),
    ),
    facts([
      validation && ["95% interval", validation.accuracy_interval.map(percent).join(" to ")],
      validation && ["Baseline", percent(validation.baseline_accuracy)],
      [
        run.classifiers.length > 1 ? "Training accuracy, all labels" : "Training accuracy",
        percent(run.training_accuracy),
      ],
      ["Training time", duration(run.timings.train_seconds)],
      ...countsOf(run, classifier),
    ]),
  );
}

function countsOf({ params }, { updates, epochs, objective }) {
  if (!isSolved(params))
    return [
      ["Updates", whole(updates)],
      ["Epochs", whole(epochs)],
    ];
  return [["Iterations", whole(epochs)], objective && ["Objective", number(objective.primal)]];
}
