// A run's page: the verdict, the model, and one classifier in depth.

import { action } from "../actions.js";
import { address, goTo } from "../address.js";
import { call, get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, field, fill, later, put, section, select } from "../dom.js";
import { follow } from "../jobs.js";
import { publishForm } from "../model/publishing.js";
import { tryingForm } from "../model/trying.js";
import { loadRules } from "../rules.js";
import { startSweep } from "../training/starter.js";
import { isUnfinished } from "../verdict.js";
import { explore } from "./explorer.js";
import { heaviest } from "./heaviest.js";
import { progressOf } from "./progress.js";
import { quality } from "./quality.js";
import { Source } from "./source.js";
import { classifierFinding, runTitle, verdictCard } from "./summary.js";

// A sweep needs some rows of each label for its folds.
const FEWEST_ROWS = 5;

export async function show(main, id) {
  const path = pathOf("runs", id);
  let [run] = await Promise.all([get(path), loadRules()]);
  const dataset = await get(pathOf("datasets", run.dataset_id));
  const card = el("section.card");
  put(main, runTitle(run, dataset), card);
  run = await follow(card, path, run, progressOf, isUnfinished);

  const { classifiers } = run;
  const canPredict =
    run.status !== "failed" && classifiers.every((one) => one.epochs || one.updates);
  const [top, weights, bottom] = [el("div.sections"), el("div"), el("div")];

  function showClassifier(index) {
    const source = new Source(run, dataset, classifiers[index]);
    const pane = el("div.sections");
    put(top, verdictCard(source), canPredict && run.validation && quality(source));
    if (canPredict)
      put(
        weights,
        later(() => heaviest(source)),
      );
    put(bottom, pane);
    fill(pane, () => explore(pane, source));
  }

  // The run's verdict is that of the classifier that fared worst, so that one is shown first.
  const first = [
    classifiers.findIndex((one) => String(one.positive_label) === address.get("classifier")),
    classifiers.findIndex((one) => one.separable === false),
    classifiers.findIndex((one) => one.oscillation),
    0,
  ].find((index) => index >= 0);
  const model = () =>
    section(
      "The model",
      el(
        "div.card.pair",
        el("div.sections", weights, mayWrite && publishForm(run)),
        later(() => tryingForm(`${path}/predict`, run, dataset)),
      ),
    );
  put(
    main,
    runTitle(run, dataset, sweepButton(run, dataset), deleteButton(run)),
    classifiers.length > 1 && selector(run, first, showClassifier),
    top,
    // With no held-out figure, the steps are what the run is for.
    canPredict && run.validation && model(),
    bottom,
    canPredict && !run.validation && model(),
  );
  showClassifier(first);
}

function sweepButton(run, dataset) {
  const canHelp =
    run.separable === false &&
    !run.validation &&
    dataset.labels.every((one) => one.count >= FEWEST_ROWS);
  const base = { positive_label: run.params.positive_label };
  const start = () => startSweep({ dataset_id: dataset.id, name: dataset.name, base });
  return mayWrite && canHelp && action("Find the best model", start, { class: "primary" });
}

function deleteButton({ id, dataset_id: dataset }) {
  const remove = () => call("DELETE", pathOf("runs", id)).then(() => goTo({ dataset }));
  const question = "Delete this run, with its steps? This cannot be undone.";
  return mayWrite && action("Delete", remove, { question });
}

function selector(run, chosen, onchoose) {
  const options = run.classifiers.map((one, index) => [
    index,
    `${one.positive_label} against the rest: ${classifierFinding(run, one).text.toLowerCase()}`,
  ]);
  const onchange = ({ target }) => {
    const classifier = run.classifiers[target.value].positive_label;
    address.set({ classifier, step: null, from: null, to: null });
    onchoose(Number(target.value));
  };
  return el(
    "div.controls",
    field("Classifier", select(options, chosen, { onchange })),
    el("p.note", "Each label has its own. The verdict, the weights and the steps are this one's."),
  );
}
