// The top of a run's page: what was trained, and how it ended.

import { linkTo } from "../address.js";
import { el, facts, link, prose, title } from "../dom.js";
import { count, datasetName, duration, number, percent, runName, whole } from "../format.js";
import { paragraphsOf } from "../messages.js";
import { labelColumn } from "../rows.js";
import { isOnlySolved, isSolved } from "../rules.js";
import { findingOf, sign, verdictOf } from "../verdict.js";
import { settingsOf } from "./report.js";

const SETTLED = ["converged", "tolerance"];
const STOPS = {
  converged: "converged",
  tolerance: "converged",
  cycle: "went round a cycle",
  max_epochs: "reached the cap on epochs",
  max_seconds: "reached the cap on seconds",
  max_trace_bytes: "reached the server's limit on a trace",
  patience: "ran out of patience",
  diverged: "overflowed",
};
// These send the reader to what the page itself shows.
const UNSAID = /^(For the others|A (run with validation|validated or))/;
const ABOUT_ONE = /^(".*?"|\S+) against the rest: /;

export function runTitle(run, dataset, ...controls) {
  const parts = [
    link(datasetName(dataset), linkTo({ dataset: dataset.id })),
    labelColumn(dataset) && `label: ${labelColumn(dataset)}`,
    count(dataset.n_rows, "row"),
    count(dataset.n_features, "feature"),
    settingsOf(run),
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

function paragraphs(run, classifier) {
  const label = classifier.positive_label;
  const own = typeof label === "string" ? JSON.stringify(label) : String(label);
  const isWanted = (text) => (text.match(ABOUT_ONE)?.[1] ?? own) === own && !UNSAID.test(text);
  const wanted = paragraphsOf(run).filter(isWanted);
  const isOneFit = run.classifiers.length === 1 || isOnlySolved(run.params);
  if (isOneFit || wanted.some((text) => ABOUT_ONE.test(text))) return wanted;
  // The run's explanation speaks of only the few classifiers that fared worst.
  const place = wanted.findIndex((text) => /^\d+ of \d+ classifiers/.test(text)) + 1;
  return wanted.toSpliced(place || wanted.length, 0, storyOf(run, classifier));
}

function storyOf(
  { params },
  { stop_reason: stop, updates, epochs, training_errors: errors, separable },
) {
  const work = isSolved(params)
    ? count(epochs, "iteration")
    : `${count(updates, "update")} in ${count(epochs, "epoch")}`;
  return [
    `This classifier ${STOPS[stop] ?? "stopped"} after ${work}.`,
    errors !== null && `It gets ${count(errors, "training row")} wrong.`,
    separable !== null &&
      `${separable ? "A" : "No"} boundary of this kind separates its label from the others.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function verdictCard({ run, classifier }) {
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
        paragraphs(run, classifier).map((one) => el("p", prose(one))),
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
