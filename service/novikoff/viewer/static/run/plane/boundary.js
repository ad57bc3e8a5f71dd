// The two plots of the rows: the boundary at a step and, beside it, the best separator or the witness.

import { address } from "../../address.js";
import { isPending } from "../../api.js";
import { el, failure, field, latestOnly, loading, select } from "../../dom.js";
import { count, number, whole } from "../../format.js";
import { dot, plus } from "./geometry.js";
import { Planes } from "./planes.js";
import { SCORE_FIELD, cellsOf, gridField, kernelScorer, linearField } from "./regions.js";
import { Scene } from "./scene.js";

// More outlines than this would hide the margin that they lie on.
const MARKED_SUPPORT = 20;
const VIEWS = [
  ["score", "By score"],
  ["pair", "Two features"],
  ["components", "Principal components"],
];

export class Boundary {
  #frame = null;

  constructor(sample, bound) {
    Object.assign(this, { sample, bound, source: sample.source, planes: new Planes(sample) });
    this.now = new Scene("The boundary");
    this.best = new Scene("The best separator");
    this.controls = sample.width > 2 && this.#controls();
    this.node = el("div.pair", this.now.node, this.best.node);
    this.#choosePlane();
  }

  #controls() {
    const options = this.sample.features.map((one, index) => [index, one.name]);
    const chosen = (name, fallback) =>
      options.find(([, text]) => text === address.get(name))?.[0] ?? fallback;
    this.view = select(VIEWS, address.get("view"));
    const named = options.map(([index, name]) => [index, this.source.featureName(name)]);
    this.axes = [select(named, chosen("x", 0)), select(named, chosen("y", 1))];
    this.axisFields = [field("Across", this.axes[0]), field("Up", this.axes[1])];
    const onchange = ({ target }) => {
      const [x, y] = this.axes;
      if (x.value === y.value) (target === x ? y : x).value = x.value === "0" ? "1" : "0";
      const name = (one) => (this.view.value === "pair" ? options[one.value][1] : null);
      address.set({ view: this.view.value, x: name(x), y: name(y) });
      this.#choosePlane();
      this.#drawNow();
      this.drawBest();
    };
    if (this.axes[0].value === this.axes[1].value)
      this.axes[1].value = this.axes[0].value === "0" ? "1" : "0";
    return el("div.controls", { onchange }, field("View", this.view), this.axisFields);
  }

  #choosePlane() {
    const view = this.view?.value ?? "pair";
    const [x, y] = this.axes?.map((one) => Number(one.value)) ?? [0, 1];
    this.axisFields?.forEach((one) => (one.hidden = view !== "pair"));
    if (view === "pair") this.plane = this.planes.pair(x, y);
    else this.plane = view === "score" ? this.planes.byScore() : this.planes.components();
  }

  show(frame) {
    this.#frame = frame;
    return this.#drawNow();
  }

  get #witness() {
    return { kind: "witness", text: "witness", rows: this.bound.witness?.rows ?? [] };
  }

  #drawNow = reporting(
    () => this.now,
    async () => {
      const { plane, sample } = this;
      const frame = this.#frame;
      if (!frame) return;
      const field = await this.#fieldAt(plane, frame);
      const corrected = {
        kind: "corrected",
        text: "row corrected",
        rows: frame.corrected ? [frame.corrected] : [],
      };
      const caption = [
        field
          ? plane.caption
          : "The regions of this run cannot be drawn here. Choose the view by score.",
        ...sample.caption,
      ];
      if (field?.boxes)
        caption.push(`The regions are traced from ${whole(field.predictions)} predictions.`);
      if (field?.boxes && Object.keys(this.source.dataset.categories).length)
        caption.push("Each takes the nearest category.");
      this.now.heading.textContent = frame.step
        ? `After step ${whole(frame.step)}`
        : "At the start";
      this.now.show({
        plane,
        sample,
        scores: frame.scores,
        field,
        marks: this.source.rule.pace === "once_an_epoch" ? [] : [corrected],
        caption: caption.join(" "),
      });
    },
  );

  #fieldAt(plane, frame) {
    const { sample, source } = this;
    if (!plane.directions) return SCORE_FIELD;
    if (!source.hasKernel) return linearField(plane, sample, frame);
    if (!sample.isWhole || source.run.status === "failed") return null;
    return gridField(plane, sample, (points) =>
      source.predictScores(
        points.map((point) => cellsOf(point, sample)),
        frame.step,
      ),
    );
  }

  drawBest = reporting(
    () => this.best,
    async () => {
      const { bound } = this;
      if (isPending(bound)) return this.best.say(loading("Searching for the best separator…"));
      if (bound.witness) return this.#drawWitness();
      const isDrawn = bound.separator && this.sample.isWhole && (await this.#drawSeparator());
      const tooLarge = `It has a margin of ${number(bound.margin)}, but rests on more features or rows than are loaded here.`;
      if (!isDrawn)
        this.best.say(
          el("p.empty", bound.separator ? tooLarge : (bound.explanation ?? bound.error)),
        );
    },
  );

  #drawWitness() {
    const plane = this.plane.directions ? this.plane : this.planes.components();
    const marks = [{ ...this.#witness, numbered: true }];
    const caption =
      `No boundary gets these ${count(this.bound.witness.rows.length, "row")} right at once.` +
      (this.sample.width > 2
        ? ` That holds in all ${whole(this.sample.width)} features; this is a flat view of them.`
        : "");
    this.best.heading.textContent = "No separator exists";
    this.best.show({
      plane,
      sample: this.sample,
      marks,
      meeting: this.#meeting(plane),
      caption: [caption, ...this.sample.caption].join(" "),
    });
  }

  /** The point to which each side's witness rows average. Only a linear rule with a bias has one. */
  #meeting(plane) {
    const { rows, coefficients } = this.bound.witness;
    const loaded = rows.map((wanted) => this.sample.rows.find(({ row }) => row === wanted));
    if (this.source.hasKernel || !this.source.run.params.fit_bias || loaded.includes(undefined))
      return null;
    return loaded.reduce(
      (sum, row, index) => plus(sum, coefficients[index], plane.place(row)),
      [0, 0],
    );
  }

  async #drawSeparator() {
    const { plane, sample } = this;
    const { separator, margin, support_rows: rows } = this.bound;
    const scoresOf = this.source.hasKernel
      ? kernelScorer(separator, sample)
      : (points) => points.map((point) => dot(separator.weights, point) + separator.bias);
    if (!scoresOf) return false;
    const scores = scoresOf(this.planes.points);
    let field = SCORE_FIELD;
    if (plane.directions) {
      field = this.source.hasKernel
        ? await gridField(plane, sample, scoresOf)
        : linearField(plane, sample, separator);
    }
    const length = this.source.run.params.fit_bias ? "length 1, bias included" : "length 1";
    const about =
      `The widest margin is γ = ${number(margin)}. The dashed lines lie at scores of ±γ, for weights of ${length}.` +
      (plane.directions && sample.width > 2 ? " This too is a slice." : "");
    const caption = [about, ...sample.caption].join(" ");
    const marks = [
      { kind: "support", text: "nearest rows", rows: rows.length <= MARKED_SUPPORT ? rows : [] },
    ];
    this.best.show({ plane, sample, scores, field, margin, marks, caption });
    return true;
  }
}

function reporting(figureOf, draw) {
  const redraw = latestOnly(() => draw().catch((error) => figureOf().say(failure(error, redraw))));
  return redraw;
}
