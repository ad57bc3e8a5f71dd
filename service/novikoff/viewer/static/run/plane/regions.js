// A classifier's score over a plane: a linear function, or for a kernel a grid of values.

import { centreOf, dot, mean } from "./geometry.js";

const GRID_CELLS = 60_000;
const [FEWEST_TICKS, MOST_TICKS] = [16, 50];

/** `weights` are those of the sample's features, and `scores` those of its rows. */
export function linearField(plane, sample, { weights, bias, scores }) {
  const slope = plane.directions.map((direction) => dot(weights, direction));
  // Where only some features are loaded, the others' share shows in the mean score.
  const level = sample.isWhole
    ? dot(weights, plane.pointAt([0, 0])) + bias
    : mean(scores) - dot(slope, centreOf(sample.rows.map(plane.place)));
  return { valueAt: (place) => dot(slope, place) + level };
}

export const SCORE_FIELD = { valueAt: ([score]) => score };

export async function gridField(plane, sample, scoresOf) {
  const n = Math.min(
    MOST_TICKS,
    Math.max(FEWEST_TICKS, Math.floor(Math.sqrt(GRID_CELLS / sample.width))),
  );
  const ticks = ([low, high]) =>
    Array.from({ length: n }, (_, at) => low + ((high - low) * at) / (n - 1));
  const [x, y] = plane.ranges().map(ticks);
  const scores = await scoresOf(y.flatMap((b) => x.map((a) => plane.pointAt([a, b]))));
  const spans = (values) => values.slice(1).map((value, at) => [values[at], value]);
  return {
    predictions: n * n,
    boxes: spans(y).flatMap((up) => spans(x).map((across) => [across, up])),
    valueAt: ([a, b]) => scores[y.indexOf(b) * n + x.indexOf(a)],
  };
}

/** Turn a point back into cells, which is what predict takes. The strongest category wins. */
export function cellsOf(point, { features, source: { dataset } }) {
  const values = point.map(
    (value, index) => value * features[index].scale + features[index].centre,
  );
  let at = 0;
  return dataset.feature_names.map((name) => {
    if (!Object.hasOwn(dataset.categories, name)) return values[at++];
    const known = dataset.categories[name];
    const span = known.length + (features[at + known.length]?.name === `${name}=(missing)`);
    const shares = values.slice(at, (at += span));
    return known[shares.indexOf(Math.max(...shares))] ?? null;
  });
}

/** Score points with a kernel's best separator, which predict does not know. Null if rows are lacking. */
export function kernelScorer({ rows, coefficients, bias }, sample) {
  const { type, gamma, coef0, degree } = sample.source.run.params.kernel;
  const loaded = new Map(sample.rows.map((row) => [row.row, row.features]));
  const support = rows.map((row) => loaded.get(row));
  if (support.includes(undefined)) return null;
  const kernel = (a, b) => {
    if (type === "polynomial") return (gamma * dot(a, b) + coef0) ** degree;
    let squared = 0;
    for (let index = 0; index < a.length; index++) squared += (a[index] - b[index]) ** 2;
    return Math.exp(-gamma * squared);
  };
  const score = (point) =>
    support.reduce((sum, row, at) => sum + coefficients[at] * kernel(row, point), bias);
  return (points) => points.map(score);
}
