// Ways to lay rows on the page. Each has a caption that says what it hides.
//
// A plane places a row at [x, y]. All but the one by score are flat cuts through the space of the
// features, which have `directions` and can say which point lies under [x, y].

import { percent } from "../../format.js";
import { centreOf, dot, paddedRange, plus, principalDirections } from "./geometry.js";

const SLICE = "A row may seem to be on the wrong side of it: trust the hollow marks.";

export class Planes {
  constructor(sample) {
    this.sample = sample;
    this.points = sample.rows.map((row) => row.features);
    this.centre = centreOf(this.points);
    this.isStandardized = sample.source.run.params.standardize;
  }

  #principal;

  get principal() {
    return (this.#principal ??= principalDirections(this.points, this.centre));
  }

  #title(index) {
    const { source, features } = this.sample;
    return (
      source.featureName(features[index].name) + (this.isStandardized ? " (standardized)" : "")
    );
  }

  #axis(index) {
    return this.centre.map((_, other) => Number(other === index));
  }

  #cut(key, origin, directions, titles, caption) {
    const place = ({ features }) => {
      const offset = plus(features, -1, origin);
      return directions.map((direction) => dot(offset, direction));
    };
    const pointAt = ([x, y]) => plus(plus(origin, x, directions[0]), y, directions[1]);
    const places = this.sample.rows.map(place);
    const ranges = [0, 1].map((axis) => paddedRange(places.map((at) => at[axis])));
    return { key, directions, titles, caption, place, pointAt, ranges: () => ranges };
  }

  pair(x, y) {
    const { width } = this.sample;
    const origin = this.centre.map((value, index) => (index === x || index === y ? 0 : value));
    const others = `The boundary is a slice, with the other features at their mean over these rows. ${SLICE}`;
    const caption = [
      "The one feature lies along the line.",
      "Both features are drawn, so nothing is hidden.",
    ][width - 1];
    const titles = [this.#title(x), width === 1 ? "" : this.#title(y)];
    return this.#cut(
      `${x} ${y}`,
      origin,
      [this.#axis(x), this.#axis(y)],
      titles,
      caption ?? others,
    );
  }

  components() {
    const { directions, share } = this.principal;
    const caption =
      `The first two principal components, which hold ${percent(share)} of the variance. ` +
      `The boundary is a slice through the mean. ${SLICE}`;
    const titles = ["First principal component", "Second principal component"];
    return this.#cut("components", this.centre, directions, titles, caption);
  }

  byScore() {
    const [direction] = this.principal.directions;
    const height = (features) => dot(plus(features, -1, this.centre), direction);
    const heights = paddedRange(this.points.map(height));
    return {
      key: "score",
      titles: ["Score", "First principal component"],
      caption:
        "The boundary is seen edge-on: each row lies at its true score, so its side is exact, " +
        "and the rows move instead of the line. Height only spreads them out.",
      place: ({ features, score }) => [score, height(features)],
      ranges(scores) {
        const reach = 1.1 * Math.max(...scores.filter(Number.isFinite).map(Math.abs), 0) || 1;
        return [[-reach, reach], heights];
      },
    };
  }
}
