// A step, in words and figures.

import { el, put, table } from "../dom.js";
import { count, number, whole } from "../format.js";

const INLINE = 6;

export class Readout {
  constructor(sample) {
    this.sample = sample;
    this.state = el("p.state");
    this.story = el("p.note", "Reading the step…");
    this.list = el("div");
    this.details = el(
      "details",
      { ontoggle: () => this.#listWeights() },
      el("summary", "Weights by feature"),
      this.list,
    );
    const isListed = sample.width > 2 && !sample.source.hasKernel;
    this.node = el(
      "div.readout",
      el("div", { "aria-live": "polite" }, this.state, this.story),
      isListed && this.details,
    );
  }

  show(frame) {
    this.frame = frame;
    put(
      this.state,
      [this.#weights(frame), alphas(frame), `b = ${number(frame.bias)}`].filter(Boolean).join(", "),
    );
    put(this.story, this.#story(frame));
    this.#listWeights();
  }

  #weights({ weights }) {
    const { isWhole, width } = this.sample;
    if (!weights) return null;
    if (!isWhole) return `w has ${count(width, "weight")}`;
    const shown = width > INLINE ? INLINE - 1 : width;
    const more = shown < width ? `, … ${whole(width - shown)} more` : "";
    return `w = (${weights
      .slice(0, shown)
      .map((weight) => number(weight))
      .join(", ")}${more})`;
  }

  #story({ step, epoch, row, label, score, training_errors: errors }) {
    const { run, rule, dataset } = this.sample.source;
    let what = `Epoch ${whole(epoch)}: row ${row} (label ${label}) scored ${number(score)}`;
    what += rule.corrects_only_mistakes ? " and was corrected." : " before this step.";
    if (row === null)
      what = step
        ? `Epoch ${whole(epoch)}: one step on all the mistakes together.`
        : "No step has been taken.";
    const left =
      errors == null ? "" : `Mistakes now: ${whole(errors)} of ${count(dataset.n_rows, "row")}.`;
    const other =
      run.params.predictor === "last"
        ? ""
        : "These are the rule's own weights; the run's predictor may differ.";
    return `${what} ${left} ${other}`.trim();
  }

  #listWeights() {
    if (!this.details.open || !this.frame) return;
    const rows = this.sample.features.map((one, index) => [
      one.name,
      number(this.frame.weights[index], 8),
    ]);
    put(this.list, table("Weights", ["Feature", "Weight"], rows));
  }
}

const alphas = (frame) => frame.alphas && `α > 0 on ${count(frame.alphas.rows.length, "row")}`;
