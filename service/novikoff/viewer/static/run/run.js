// A run's page: the verdict, the model, its figures, and one classifier in depth.

import { action } from "../actions.js";
import { address, goTo } from "../address.js";
import { call, get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { button, el, field, later, put, section, select } from "../dom.js";
import { follow } from "../jobs.js";
import { publishForm } from "../model/publishing.js";
import { tryingForm } from "../model/trying.js";
import { renaming } from "../renaming.js";
import { speakOf } from "../rows.js";
import { isOnlySolved, loadRules } from "../rules.js";
import { startSweep } from "../training/starter.js";
import { isUnfinished } from "../verdict.js";
import { explorer } from "./explorer.js";
import { groupSection } from "./figures/groups.js";
import { quality } from "./figures/quality.js";
import { thresholdSection } from "./figures/threshold.js";
import { heaviest } from "./heaviest.js";
import { progressOf } from "./progress.js";
import { reportSection } from "./report.js";
import { Source } from "./source.js";
import { classifierFinding, runTitle, verdictCard } from "./summary.js";
import { termPictures } from "./terms/terms.js";

// A sweep needs some rows of each label for its folds.
const FEWEST_ROWS = 5;

/** Whether it was trained to be used. Of any other run, the steps are what it is for. */
const isToShip = ({ params }) =>
  Boolean(params.validation || params.curves || params.landmarks || isOnlySolved(params));

export async function show(main, id) {
  const path = pathOf("runs", id);
  let [run] = await Promise.all([get(path), loadRules()]);
  const dataset = await get(pathOf("datasets", run.dataset_id));
  speakOf(dataset);
  const card = el("section.card");
  put(main, runTitle(run, dataset), card);
  run = await follow(card, path, run, progressOf, isUnfinished);

  const { classifiers } = run;
  const sourceOf = (index) => new Source(run, dataset, classifiers[index]);
  const { canPredict } = sourceOf(0);
  let [pictures, tried] = [null, null];
  const mark = (cellOf) => {
    tried = cellOf;
    pictures?.mark(tried);
  };
  // These stay as they are when another classifier is chosen.
  const trying =
    canPredict &&
    el(
      "section.card.on-screen",
      later(() => tryingForm(`${path}/predict`, run, dataset, mark)),
    );
  const { node: publishing, ontry = () => {} } =
    mayWrite && run.status === "succeeded" ? publishForm(run) : {};
  const groups = canPredict && isToShip(run) && groupSection(sourceOf(0));
  const body = el("div.sections.run");

  function showClassifier(index) {
    const source = sourceOf(index);
    const drawn = later(async () => {
      if (!canPredict) return null;
      if (!isToShip(run)) return heaviest(source);
      const found = await termPictures(source);
      if (drawn.isConnected) (pictures = found).mark(tried);
      return found.node;
    }, "div.card.stack");
    const model = canPredict && [section("The model", drawn), trying];
    const figures = run.validation && [
      quality(source),
      run.validation.thresholds && thresholdSection(source, ontry),
    ];
    const report = reportSection(source);
    put(
      body,
      verdictCard(source),
      isToShip(run)
        ? [model, figures, groups, publishing, report, explorer(source)]
        : [explorer(source), model, publishing, report],
    );
    body.classList.toggle("to-ship", isToShip(run));
  }

  // The run's verdict is that of the classifier that fared worst, so that one is shown first.
  const first = [
    classifiers.findIndex((one) => String(one.positive_label) === address.get("classifier")),
    classifiers.findIndex((one) => one.separable === false),
    classifiers.findIndex((one) => one.oscillation),
    0,
  ].find((index) => index >= 0);
  const [rename, renameForm] = mayWrite ? renaming(path, run.name, run.tags) : [];
  const printButton = button("Print", () => print());
  put(
    main,
    runTitle(run, dataset, sweepButton(run, dataset), printButton, rename, deleteButton(run)),
    renameForm,
    classifiers.length > 1 && selector(run, first, showClassifier),
    body,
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
    "div.controls.classifier",
    field("Classifier", select(options, chosen, { onchange })),
    el(
      "p.note",
      "Each label has its own. The verdict, the model's effects and the steps are this one's.",
    ),
  );
}
