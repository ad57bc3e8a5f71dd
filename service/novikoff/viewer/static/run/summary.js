// The top of a run's page: what was trained, and how it ended.

import { el, facts, prose } from "../dom.js";
import { count, duration, number, percent, runName, whole, words } from "../format.js";
import { ruleName, ruleOf, tuningOf } from "../rules.js";
import { sign, verdictOf } from "../verdict.js";

const SYMBOLS = { learning_rate: "η" };

export function title(run, dataset) {
  const { params } = run;
  const parts = [
    dataset.name !== run.name && dataset.name,
    count(dataset.n_rows, "row"),
    count(dataset.n_features, "feature"),
    ruleName(run),
    ...tuningOf(ruleOf(params)).map(
      ({ name }) =>
        params[name] !== null && `${SYMBOLS[name] ?? words(name)} = ${number(params[name])}`,
    ),
    params.order !== "cyclic" && `${words(params.order)}, seed ${params.seed}`,
    params.predictor !== "last" && `${words(params.predictor)} predictor`,
    params.landmarks && count(params.landmarks, "landmark"),
    params.standardize && "standardized",
    params.class_weight && "class weights",
    !params.fit_bias && "no bias",
  ];
  return el(
    "header.title",
    el("h1", runName(run)),
    el("p.note", parts.filter(Boolean).join(" · ")),
  );
}

export function verdictCard(run) {
  const { tone, text } = verdictOf(run);
  return el(
    "section.card.outcome",
    { "aria-label": "Verdict" },
    el(
      "div.stack",
      el("h2.verdict", sign(tone), text),
      el("p.explanation", prose(run.explanation ?? run.error ?? "")),
    ),
    facts([
      ...(run.validation
        ? [
            ["Held-out accuracy", percent(run.validation.accuracy)],
            ["Baseline", percent(run.validation.baseline_accuracy)],
          ]
        : []),
      ["Training accuracy", percent(run.training_accuracy)],
      ["Training time", duration(run.timings.train_seconds)],
      ["Updates", whole(run.progress.updates)],
      ["Epochs", whole(run.progress.epoch)],
    ]),
  );
}
