// How a run did on the rows that it had not seen.

import { el, facts, failure, section, table } from "../../dom.js";
import { METRICS, count, figure, metricName, percent, positiveLabel, whole } from "../../format.js";
import { Chart } from "../../plot/chart.js";
import { COLOURS, Figure, GREY, INK, key } from "../../plot/figure.js";
import { thinned } from "../charts/history.js";
import { ownCounts } from "./threshold.js";

const MOST_LABELS = 30;
const MOST_EPOCHS = 60;
const SHARES = { range: [-0.02, 1.04], isShare: true };

export function quality(source) {
  const { validation, params } = source.run;
  // Folds are measured only at their end.
  const holdsRowsOut = !params.validation.folds && !params.validation.refit;
  const figures = Object.keys(METRICS).map((name) => [
    metricName(name, positiveLabel(source.run)),
    figure(name, validation[name]),
  ]);
  return section(
    `On ${count(validation.n_rows, "held-out row")}`,
    el(
      "div.card.sections",
      facts(figures),
      el(
        "div.pair",
        confusion(validation),
        validation.calibration && calibration(source),
        precisionAndRecall(source),
        holdsRowsOut && !source.isJoint && overEpochs(source),
      ),
    ),
  );
}

function confusion({ labels, confusion: counts }) {
  const names = labels.slice(0, MOST_LABELS).map((label) => String(label ?? "the rest"));
  const cells = (name, at) => {
    const total = counts[at].reduce((sum, one) => sum + one) || 1;
    const cell = (_, other) => {
      const node = el("span.cell", whole(counts[at][other]));
      const colour = other === at ? "0 114 178" : "213 94 0";
      node.style.background = `rgb(${colour} / ${(0.35 * counts[at][other]) / total})`;
      return node;
    };
    return [el("strong", name), ...names.map(cell)];
  };
  const cut = labels.length > MOST_LABELS && ` Only the first ${MOST_LABELS} labels are shown.`;
  return el(
    "div.stack",
    el("h3", "Confusion matrix"),
    table("Confusion matrix", ["Is ↓, predicted →", ...names], names.map(cells)),
    el(
      "p.note",
      "The diagonal counts the rows that were right, each by its weight if it has one.",
      cut,
    ),
  );
}

function calibration({ run, sideNames }) {
  const bands = run.validation.calibration;
  const [x, y] = [bands.map((one) => one.predicted), bands.map((one) => one.observed)];
  const isLone = run.classifiers.length === 1;
  const note = ({ predicted, observed, n_rows: rows }) => ({
    x: predicted,
    text: `Predicted ${percent(predicted)}, observed ${percent(observed)}\n${count(rows, "row")}`,
  });
  const layers = [
    { kind: "line", x: [0, 1], y: [0, 1], colour: GREY, dash: "dash", width: 1 },
    {
      kind: "line",
      name: "intervals",
      x: x.flatMap((at) => [at, at, null]),
      y: bands.flatMap((one) => [...one.observed_interval, null]),
      colour: COLOURS[5],
    },
    { kind: "points", name: "observed", x, y, colour: COLOURS[0], size: 6 },
  ];
  const chart = new Figure("chart", "Calibration");
  chart.draw(
    {
      x: { title: `Probability of ${isLone ? sideNames[0] : "the answer"}`, ...SHARES },
      y: { title: isLone ? "Rows that have it" : "Answers that are right", ...SHARES },
      layers,
      notes: bands.map(note),
    },
    { caption: "True probabilities lie on the dashed line, within the 95% interval of each band." },
  );
  return chart.node;
}

function precisionAndRecall({ run: { validation, classifiers }, classifier, sideNames }) {
  const chart = new Figure("chart", `Precision against recall, for ${sideNames[0]}`);
  const y = validation.precisions?.[classifiers.indexOf(classifier)] ?? [];
  const x = y.map((_, at) => (at + 1) / y.length);
  const { hits, alarms, positives } = ownCounts(validation, classifier.positive_label);
  const [recall, precision] = [hits / positives, hits / (hits + alarms)];
  const chosen = validation.threshold
    ? `threshold, at a probability of ${percent(validation.threshold.probability)}`
    : "the model's own threshold";
  const said = (a, b) =>
    `Recall ${percent(a)}, precision ${percent(Number.isFinite(b) ? b : null)}`;
  const content = {
    x: { title: "Recall", ...SHARES },
    y: { title: "Precision", ...SHARES },
    layers: [
      { kind: "line", name: "precision", x, y, colour: COLOURS[0] },
      { kind: "points", name: "threshold", x: [recall], y: [precision], colour: INK, size: 9 },
    ],
    notes: x.map((value, place) => ({ x: value, text: said(value, y[place]) })),
  };
  const keys = [key("at each threshold", COLOURS[0]), key(chosen, INK, { glyph: "●" })];
  if (y.length) chart.draw(content, { keys, caption: `${said(recall, precision)}.` });
  else chart.say(el("p.empty", "The run has no curve for this label."));
  return chart.node;
}

function overEpochs(source) {
  const { run, classifier, sideNames } = source;
  const whose = run.classifiers.length > 1 ? `, of ${sideNames[0]} against the rest` : "";
  const chart = new Chart(`Accuracy over epochs${whose}`, "Epoch");
  const read = (from_epoch, to_epoch, every) =>
    source.epochs({ from_epoch, to_epoch, every, include: "loss" });

  async function draw() {
    try {
      const { items } = await thinned(1, classifier.epochs, MOST_EPOCHS, read);
      const lines = [
        {
          name: "training",
          y: items.map((one) => 1 - one.training_errors / source.trainingRows),
          colour: GREY,
          dash: "dash",
        },
        { name: "held out", y: items.map((one) => one.validation_accuracy), colour: COLOURS[0] },
      ];
      const caption = whose && "This is one classifier's yes or no, and not the model's label.";
      chart.show(
        items.map((one) => one.epoch),
        lines,
        { caption },
      );
    } catch (error) {
      chart.say(failure(error, draw));
    }
  }

  draw();
  return chart.node;
}
