// Why a classifier did not converge: the witness, the cycle, and the most corrected rows.

import { button, el, facts, table } from "../dom.js";
import { count, number, whole } from "../format.js";
import { readRows, rowTable } from "../rows.js";

const LISTED_ROWS = 300;
const [LISTED_STEPS, LISTED_WEIGHTS] = [50, 6];

const theLast = (epochs) => `the last ${epochs === 1 ? "epoch" : count(epochs, "epoch")}`;

export async function evidence(source, bound, timeline, showPlayer) {
  const { oscillation } = source.classifier;
  const parts = await Promise.all([
    bound.witness && witness(source, bound.witness),
    oscillation && lastEpochs(source, oscillation, timeline, showPlayer),
    oscillation?.rows.length && mostCorrected(source, oscillation),
  ]);
  const shown = parts.filter(Boolean);
  const title = bound.witness ? "Why no boundary works" : "Where it stood when it stopped";
  return shown.length > 0 && [el("h2", title), el("div.card.evidence", shown)];
}

async function witness(source, { rows, coefficients }) {
  const given = await readRows(source.dataset, rows.slice(0, LISTED_ROWS));
  const share = (row) => number(coefficients[rows.indexOf(row)]);
  const meeting = source.run.params.fit_bias
    ? "Weighted by λ, the rows of each side average to the same point, and no boundary can have that point on both sides."
    : "Weighted by λ and by their signs, these rows sum to zero, so no weights can score them all correctly.";
  return el(
    "div.stack.wide",
    el("h3", `The witness: ${count(rows.length, "row")}`),
    el(
      "p.note",
      meeting,
      source.hasKernel && " This holds in the kernel's feature space.",
      rows.length > LISTED_ROWS && ` The first ${LISTED_ROWS} are listed.`,
    ),
    rowTable("Witness rows", source.dataset, given, ["λ", share]),
  );
}

async function turnTable(source, length) {
  const steps = await source.steps({ from_step: source.total - length, to_step: source.total });
  const hasWeights = steps[0].weights?.length <= LISTED_WEIGHTS;
  const cells = ({ step, row, weights, bias }) => [
    whole(step),
    row ?? "–",
    ...(hasWeights ? [`(${weights.map((weight) => number(weight)).join(", ")})`] : []),
    number(bias),
  ];
  return table(
    "One turn of the cycle",
    ["Step", "Row", ...(hasWeights ? ["w"] : []), "b"],
    steps.map(cells),
  );
}

async function lastEpochs(source, oscillation, timeline, showPlayer) {
  const {
    cycle,
    window_epochs: epochs,
    updates_per_epoch: updates,
    weight_norm: norm,
  } = oscillation;
  const isListed = cycle?.period_updates <= LISTED_STEPS;
  const span = ({ min, max }) => (min === max ? number(min) : `${number(min)} to ${number(max)}`);
  const showTurn = () => {
    timeline.zoomTo(timeline.total - cycle.period_updates, timeline.total);
    timeline.goTo(timeline.from);
    showPlayer();
  };
  const about = cycle
    ? `After ${count(cycle.period_updates, "update")} in ${count(cycle.period_epochs, "epoch")} the classifier is back where it was, so it would repeat them for ever.`
    : `No cycle was found. These figures cover ${theLast(epochs)}.`;
  return el(
    "div.stack",
    el("h3", cycle ? "The cycle" : "The last epochs"),
    el("p.note", about),
    isListed
      ? await turnTable(source, cycle.period_updates)
      : facts([
          ["Updates per epoch", span(updates)],
          ["‖w‖ at epoch ends", span(norm)],
        ]),
    cycle && el("div", button("Go to the cycle's start", showTurn)),
  );
}

async function mostCorrected(source, { rows, window_epochs: epochs }) {
  const updates = new Map(rows.map((one) => [one.row, one.updates]));
  const given = await readRows(source.dataset, [...updates.keys()]);
  given.sort((a, b) => updates.get(b.row) - updates.get(a.row));
  return el(
    "div.stack",
    el("h3", "The most corrected rows"),
    el("p.note", `Over ${theLast(epochs)}.`),
    rowTable("Most corrected rows", source.dataset, given, [
      source.rule.corrects_only_mistakes ? "Updates" : "Mistakes",
      (row) => whole(updates.get(row)),
    ]),
  );
}
