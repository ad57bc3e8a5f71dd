// How a run did on the rows that it had not seen.

import { el, facts, failure, section, table } from "../dom.js";
import { METRICS, count, figure, metricName, percent, positiveLabel, whole } from "../format.js";
import { Chart } from "../plot/chart.js";
import { COLOURS, Figure, GREY, INK, key } from "../plot/figure.js";
import { thinned } from "./charts/history.js";

const MOST_LABELS = 30;
const MOST_EPOCHS = 60;
const SHARES = [-0.02, 1.04];

export function quality(source) {
  const { validation } = source.run;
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
        precisionAndRecall(source),
        !source.isJoint && overEpochs(source),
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
    el("p.note", "The diagonal counts the rows that were right, each by its weight if it has one.", cut),
  );
}

function precisionAndRecall({ run: { validation, classifiers }, classifier, sideNames }) {
  const chart = new Figure("chart", `Precision against recall, for ${sideNames[0]}`);
  const y = validation.precisions?.[classifiers.indexOf(classifier)] ?? [];
  const x = y.map((_, at) => (at + 1) / y.length);
  const at = validation.labels.indexOf(classifier.positive_label);
  const sum = (values) => values.reduce((total, one) => total + one);
  const hits = validation.confusion[at][at];
  const recall = hits / sum(validation.confusion[at]);
  const precision = hits / sum(validation.confusion.map((row) => row[at]));
  const chosen = validation.threshold
    ? `threshold, at a probability of ${percent(validation.threshold.probability)}`
    : "the model's own threshold";
  const said = (a, b) =>
    `Recall ${percent(a)}, precision ${percent(Number.isFinite(b) ? b : null)}`;
  const content = {
    x: { title: "Recall", range: SHARES },
    y: { title: "Precision", range: SHARES },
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
  const chart = new Chart("Accuracy over epochs", "Epoch");
  const { run, classifier } = source;
  const read = (from_epoch, to_epoch, every) =>
    source.epochs({ from_epoch, to_epoch, every, include: "loss" });

  async function draw() {
    try {
      const { items } = await thinned(1, classifier.epochs, MOST_EPOCHS, read);
      const hasHeldOut = items.some((one) => Number.isFinite(one.validation_accuracy));
      const heldOut = hasHeldOut
        ? { name: "held out", y: items.map((one) => one.validation_accuracy), colour: COLOURS[0] }
        : {
            name: "held out, in the end",
            y: items.map(() => run.validation.accuracy),
            colour: COLOURS[0],
            dash: "dash",
          };
      const lines = [
        {
          name: "training",
          y: items.map((one) => 1 - one.training_errors / source.trainingRows),
          colour: GREY,
        },
        (hasHeldOut || run.classifiers.length === 1) && heldOut,
      ];
      const caption =
        !hasHeldOut &&
        "Folds are measured only at their end. Hold out a fifth of the rows to see each epoch.";
      chart.show(
        items.map((one) => one.epoch),
        lines.filter(Boolean),
        { caption },
      );
    } catch (error) {
      chart.say(failure(error, draw));
    }
  }

  draw();
  return chart.node;
}
