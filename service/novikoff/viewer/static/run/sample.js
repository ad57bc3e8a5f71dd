// The rows and features that are drawn. Large data is cut down, and `caption` says how.

import { count, whole } from "../format.js";
import { dot } from "./plane/geometry.js";

const CELLS = 60_000;
const [FEWEST_ROWS, MOST_ROWS] = [250, 2000];
const WHOLE_WIDTH = 300;
const CHOSEN_FEATURES = 40;
const MARKED_ROWS = 300;

export async function loadSample(source, marked) {
  const n = source.dataset.n_rows;
  const { width, features: listed } = await source.encodedRows({ row: n });
  const names = width > WHOLE_WIDTH ? await weightiest(source, listed) : undefined;
  const most = Math.min(MOST_ROWS, Math.max(FEWEST_ROWS, CELLS / (names?.length ?? width)));
  const every = n <= most ? 1 : oddPrimeFrom(Math.ceil(n / most));
  const extra = marked.filter((row) => row % every).slice(0, MARKED_ROWS);
  const sample = new Sample(source, { width, names, every, extra });
  return Object.assign(sample, await sample.read({ features: names }));
}

// Labels often alternate or repeat in short patterns, which a stride with small factors would hide.
export function oddPrimeFrom(least) {
  const isPrime = (n) => {
    for (let factor = 3; factor * factor <= n; factor += 2) if (n % factor === 0) return false;
    return true;
  };
  let candidate = least | 1;
  while (!isPrime(candidate)) candidate += 2;
  return candidate;
}

async function weightiest(source, listed) {
  const weights = source.hasKernel ? [] : (await source.heaviestWeights(CHOSEN_FEATURES)).weights;
  const first = listed.length
    ? listed.map((one) => one.name)
    : (source.dataset.feature_names ?? ["x0", "x1"]);
  const names = new Set([...weights.map((one) => one.feature), ...first.slice(0, CHOSEN_FEATURES)]);
  return [...names].slice(0, CHOSEN_FEATURES);
}

class Sample {
  constructor(source, selection) {
    Object.assign(this, { source }, selection);
    this.isWhole = this.names === undefined;
  }

  async read(query) {
    const [page, more] = await Promise.all([
      this.source.encodedRows({ ...query, every: this.every }),
      this.extra.length ? this.source.encodedRows({ ...query, row: this.extra }) : { rows: [] },
    ]);
    return { features: page.features, rows: [...page.rows, ...more.rows] };
  }

  /** A step, with the scores of the sample's rows, and the row that it corrected. */
  async frame(number) {
    const [step, scored] = await Promise.all([
      this.source.step(number, { features: this.names, include: "loss" }),
      this.isWhole && !this.source.hasKernel ? null : this.#scores(number),
    ]);
    const scores = scored ?? this.rows.map((row) => dot(step.weights, row.features) + step.bias);
    const index = this.rows.findIndex((row) => row.row === step.row);
    let corrected = index >= 0 ? { ...this.rows[index], score: scores[index] } : null;
    if (index < 0 && step.row !== null) {
      [corrected] = (
        await this.source.encodedRows({ row: step.row, step: number, features: this.names })
      ).rows;
    }
    return { ...step, scores, corrected };
  }

  async #scores(step) {
    const features = this.features[0]?.name;
    return (await this.read({ step, features })).rows.map((row) => row.score);
  }

  get caption() {
    const n = this.source.dataset.n_rows;
    return [
      this.every > 1 &&
        `${whole(this.rows.length)} of ${count(n, "row")} are drawn: one in ${whole(this.every)}, and those marked.`,
      !this.isWhole &&
        `Only ${this.features.length} of ${count(this.width, "feature")} are loaded for the axes; scores use them all.`,
    ].filter(Boolean);
  }
}
