// A sweep's page: its candidates as they finish, and then its best model.

import { linkTo } from "../address.js";
import { find, get, pathOf } from "../api.js";
import { signedTable } from "../bars.js";
import { el, link, prose, put, section, title } from "../dom.js";
import { METRICS, count, datasetName, duration, nameOf, number } from "../format.js";
import { follow } from "../jobs.js";
import { paragraphsOf } from "../messages.js";
import { featureNamer, labelColumn, speakOf } from "../rows.js";
import { loadRules } from "../rules.js";
import { sign } from "../verdict.js";
import { Candidates } from "./candidates.js";

export async function show(main, id) {
  const path = pathOf("sweeps", id);
  let [sweep] = await Promise.all([get(path), loadRules()]);
  const dataset = await get(pathOf("datasets", sweep.dataset_id));
  speakOf(dataset);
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
    labels = (await find("runs", sweep.best_run_id))?.validation?.per_label;
  }
  candidates.show(sweep, labels);
  put(card, outcome(sweep));
  if (sweep.status === "succeeded" && sweep.heaviest_features.length)
    main.append(heaviest(sweep, dataset));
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
  const { status, best_run_id: run } = sweep;
  const again = link("Search again from the dataset's page", linkTo({ dataset: sweep.dataset_id }));
  const verdict = (tone, text, ...more) =>
    el("header.heading", el("h2.verdict", sign(tone), text), more);
  const said = (...parts) => el("p.explanation", parts);
  const explanation = prose(paragraphsOf(sweep)[0]);
  if (status === "succeeded" && run) {
    const open = el("a.primary", { href: linkTo({ run }) }, "Open the best model");
    return [verdict("good", "Found", open), said(explanation)];
  }
  if (status === "succeeded")
    return [verdict("plain", "Its best model was deleted"), said(explanation), said(again, ".")];
  const unfinished = run && link("Its run", linkTo({ run }));
  if (status === "failed")
    return [
      verdict("bad", "Failed"),
      said(prose(sweep.error)),
      said(unfinished && [unfinished, " says more. "], again, "."),
    ];
  const stopped = run
    ? [
        "It was training the best candidate. ",
        unfinished,
        " is unfinished, and is no model to use. ",
      ]
    : "It stopped before it had chosen a model. ";
  return [verdict("plain", "Cancelled"), said(stopped, again, ".")];
}

function heaviest(sweep, dataset) {
  const named = featureNamer(dataset);
  const labels = dataset.labels.map(({ label }) => String(label));
  const sideOf = ({ classifier, weight }) => {
    if (weight >= 0) return classifier;
    const others = labels.filter((label) => label !== classifier);
    return others.length === 1 ? others[0] : `not ${classifier}`;
  };
  const row = (one) => ({
    cells: [named(one.feature), sideOf(one), number(one.weight)],
    size: one.weight,
  });
  const rows = sweep.heaviest_features.map(row);
  return section(
    "The heaviest features",
    el("p.note", "Those of the best candidate that has weights for its columns."),
    el("div.signed", signedTable("Heaviest features", ["Feature", "Speaks for", "Weight"], rows)),
  );
}
