// Reads a range of the trace for the charts, thinned to what they can show.

import { oddPrimeFrom } from "../sample.js";

const [FEWEST_POINTS, MOST_POINTS] = [20, 400];
// This far apart, each point costs the server a replay of its own.
const [LONG_RANGE, POINTS_IN_A_LONG_RANGE] = [500_000, 120];
// The server passes over all the data for each point's loss, and a dual step lists its rows.
const LOSS_WORK = 1e9;
const LISTED_ALPHAS = 60_000;
const CURVES = 6;

const largest = (values) =>
  values
    .map((value, index) => [Math.abs(value), index])
    .sort((a, b) => b[0] - a[0])
    .map(([, index]) => index);

export class History {
  constructor(sample) {
    const { source, features, isWhole, width } = sample;
    const { weights, alphas } = source.classifier;
    this.source = source;
    const support = alphas?.rows.length ?? 0;
    const work = source.dataset.n_rows * Math.min(width, 1000) * (source.hasKernel ? support : 1);
    this.points = Math.floor(
      Math.max(FEWEST_POINTS, Math.min(MOST_POINTS, LOSS_WORK / work, LISTED_ALPHAS / support)),
    );
    if (source.hasKernel) {
      const rows = largest(alphas?.values ?? [])
        .slice(0, CURVES)
        .map((index) => alphas.rows[index]);
      const alphaOf = (row) => (step) => step.alphas.values[step.alphas.rows.indexOf(row)] ?? 0;
      this.curves = rows.map((row) => ({ name: `row ${row}`, valueOf: alphaOf(row) }));
      this.candidates = support;
    } else {
      const ranked =
        isWhole && width > CURVES ? largest(weights).map((index) => features[index]) : features;
      let names = ranked.map((one) => one.name);
      if (width > CURVES) this.features = names = names.slice(0, CURVES);
      this.curves = names.map((name, index) => ({
        name: source.featureName(name),
        valueOf: (step) => step.weights[index],
      }));
      this.candidates = width;
    }
  }

  async read(from, to, withTheorem) {
    const { source } = this;
    const query = { features: this.features, include: withTheorem ? "loss,theorem" : "loss" };
    const points = Math.min(
      this.points,
      to - from > LONG_RANGE ? POINTS_IN_A_LONG_RANGE : Infinity,
    );
    const swing = source.classifier.oscillation;
    const [steps, epochs] = await Promise.all([
      thinned(
        from,
        to,
        points,
        (from_step, to_step, every) => source.steps({ from_step, to_step, every, ...query }),
        swing?.cycle?.period_updates ?? swing?.updates_per_epoch.max,
      ),
      this.#epochs(from, to, points),
    ]);
    return {
      steps: steps.items,
      stepStride: steps.every,
      epochs: epochs.items,
      epochStride: epochs.every,
    };
  }

  async #epochs(from, to, points) {
    const { source } = this;
    const epochOf = async (step) => (await source.step(step, { features: this.features })).epoch;
    const [first, last] = await Promise.all([
      from ? epochOf(from) : 1,
      to < source.total ? epochOf(to) : source.classifier.epochs,
    ]);
    const include = source.rule.objective ? "loss" : undefined;
    return thinned(first, last, points, (from_epoch, to_epoch, every) =>
      source.epochs({ from_epoch, to_epoch, every, include }),
    );
  }
}

/** Evenly spaced items, and the last one wherever it falls. */
export async function thinned(first, last, points, read, period) {
  if (last < first) return { items: [], every: 1 };
  // A stride in step with an oscillation would draw one phase of it as a trend.
  let every = last - first <= points ? 1 : oddPrimeFrom(Math.ceil((last - first) / points));
  while (every > 1 && period && period % every === 0) every = oddPrimeFrom(every + 1);
  const parts = await Promise.all([
    read(first, last, every),
    (last - first) % every ? read(last, last, 1) : [],
  ]);
  return { items: parts.flat(), every };
}
