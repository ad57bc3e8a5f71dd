// What counts most in a run's predictor: features or words, or with a kernel, rows.

import { signedTable } from "../bars.js";
import { el } from "../dom.js";
import { count, number, words } from "../format.js";
import { readRows } from "../rows.js";

const SHOWN = 10;

export async function heaviest(source) {
  const { params } = source.run;
  const [positive, negative] = source.sideNames;
  if (source.hasKernel) return heaviestRows(source);
  const { weights, bias } = await source.heaviestWeights(SHOWN);
  const row = ({ feature, weight }) => ({
    cells: [source.featureName(feature), number(weight)],
    size: weight,
  });
  const about = [
    `A weight above 0 speaks for ${positive}, and one below for ${negative}. The bias is ${number(bias)}.`,
    params.predictor !== "last" &&
      ` These are the weights of the ${words(params.predictor)} predictor.`,
    !params.standardize && !source.dataset.text.length && " Each is in its feature's own unit.",
  ];
  return [
    el(
      "h3",
      source.dataset.text.length ? "The heaviest words and features" : "The heaviest features",
    ),
    el("p.note", about),
    weights.length > 0
      ? signedTable("Heaviest features", ["Feature", "Weight"], weights.map(row))
      : el("p.empty", "Every weight is 0."),
  ];
}

async function heaviestRows(source) {
  const { rows, values } = source.classifier.alphas;
  const pairs = rows
    .map((row, at) => [row, values[at]])
    .sort((a, b) => b[1] - a[1])
    .slice(0, SHOWN);
  const given = await readRows(
    source.dataset,
    pairs.map(([row]) => row),
  );
  const shown = pairs.map(([row, alpha]) => {
    const { label } = given.find((one) => one.row === row);
    return {
      cells: [row, String(label), number(alpha)],
      size: source.isPositive(label) ? alpha : -alpha,
    };
  });
  return [
    el("h3", "The heaviest rows"),
    el(
      "p.note",
      `A kernel has no weights. It compares a new row with ${count(rows.length, "row")}, each counting α times.`,
    ),
    signedTable("Heaviest rows", ["Row", "Label", "α"], shown),
  ];
}
