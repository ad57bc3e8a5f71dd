// A sweep's page: its candidates as they finish, and then its best model.

import { linkTo } from "../address.js";
import { get, pathOf } from "../api.js";
import { signedTable } from "../bars.js";
import { el, link, prose, put, section, title } from "../dom.js";
import { METRICS, count, datasetName, duration, heading, nameOf, number } from "../format.js";
import { follow } from "../jobs.js";
import { paragraphsOf } from "../messages.js";
import { featureNamer, labelColumn } from "../rows.js";
import { loadRules } from "../rules.js";
import { sign } from "../verdict.js";
import { Candidates } from "./candidates.js";

export async function show(main, id) {
  const path = pathOf("sweeps", id);
  let [sweep] = await Promise.all([get(path), loadRules()]);
  const dataset = await get(pathOf("datasets", sweep.dataset_id));
  const [card, candidates] = [el("section.card.stack"), new Candidates()];
  // With weights, only the best run's figures say how common each label is.
  let labels = dataset.has_weights ? null : dataset.labels;
  const judgedOn = sweep.folds === 1 ? "one held-out part" : `${sweep.folds} folds`;
  const about = [
    link(datasetName(dataset), linkTo({ dataset: dataset.id })),
    labelColumn(dataset) && `label: ${labelColumn(dataset)}`,
    count(dataset.n_rows, "row"),
    `judged by ${METRICS[sweep.metric].toLowerCase()} on ${judgedOn}`,
  ];
  put(main, title(`The best model for ${nameOf("sweep", sweep)}`, about), card, candidates.node);
  sweep = await follow(card, path, sweep, (pending) => {
    candidates.show(pending, labels);
    return progressOf(pending);
  });
  if (!labels && sweep.best_run_id) {
    labels = (await get(pathOf("runs", sweep.best_run_id))).validation?.per_label;
  }
  candidates.show(sweep, labels);
  put(card, outcome(sweep));
  if (sweep.heaviest_features.length) main.append(heaviest(sweep, dataset));
}

function progressOf({ status, best_run_id: best, progress: { finished, total, seconds } }) {
  const doing = best ? "Training the best on all rows" : "Trying candidates";
  const done = total ? `${finished} of ${total} are done, after ${duration(seconds)}. ` : "";
  return {
    title: status === "queued" ? "Queued" : doing,
    share: total ? finished / total : 0,
    content: el("p.note", done, "You can leave this page."),
  };
}

function outcome(sweep) {
  const isFound = sweep.status === "succeeded";
  const tone = isFound ? "good" : sweep.status === "failed" ? "bad" : "plain";
  const href = linkTo({ run: sweep.best_run_id });
  return [
    el(
      "header.heading",
      el("h2.verdict", sign(tone), isFound ? "Found" : heading(sweep.status)),
      sweep.best_run_id && el("a.primary", { href }, "Open the best model"),
    ),
    el("p.explanation", prose(paragraphsOf(sweep)[0])),
  ];
}

function heaviest(sweep, dataset) {
  const named = featureNamer(dataset);
  const row = ({ feature, classifier, weight }) => ({
    cells: [named(feature), classifier, number(weight)],
    size: weight,
  });
  const rows = sweep.heaviest_features.map(row);
  return section(
    "The heaviest features",
    el("p.note", "Those of the best candidate that has weights for its columns."),
    signedTable("Heaviest features", ["Feature", "For the label", "Weight"], rows),
  );
}
