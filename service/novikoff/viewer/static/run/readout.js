// A step, in words and figures.

import { el, put, table } from "../dom.js";
import { count, number, whole } from "../format.js";

const INLINE = 6;
const TIES =
  "A score of exactly 0 is a mistake in training. A prediction must still choose a label, " +
  "and gets some such rows right, so the accuracy can be higher.";
const JOINT =
  "The labels are fitted together, and the highest score wins. So the line at score 0 decides " +
  "nothing, and no row is marked as a mistake.";

export class Readout {
  constructor(sample) {
    this.sample = sample;
    this.state = el("p.state");
    this.story = el("p.note", "Reading the step…");
    this.list = el("div.stack");
    this.details = el(
      "details",
      { ontoggle: () => this.#listWeights() },
      el(
        "summary",
        sample.source.rule.is_dual ? "α by row, and any weights" : "Weights by feature",
      ),
      this.list,
    );
    const isListed = sample.width > 2 || sample.source.rule.is_dual;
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

  #story({ step, epoch, row, label, score, scores, training_errors: errors }) {
    const { run, rule, trainingRows, isSolved, isJoint } = this.sample.source;
    let what = `Epoch ${whole(epoch)}: row ${row} (label ${label}) scored ${number(score)}`;
    what += rule.corrects_only_mistakes ? " and was corrected." : " before this step.";
    if (row === null) what = `Epoch ${whole(epoch)}: one step on all the mistakes together.`;
    if (isSolved) what = `Iteration ${whole(step)}: one step on all rows together.`;
    if (!step) what = "No step has been taken.";
    if (isJoint) return `${what} ${JOINT}`;
    const left =
      errors == null ? "" : `Mistakes now: ${whole(errors)} of ${count(trainingRows, "row")}.`;
    const other =
      run.params.predictor === "last"
        ? ""
        : "These are the rule's own weights; the run's predictor may differ.";
    const ties = scores.includes(0) && TIES;
    return [what, left, ties, other].filter(Boolean).join(" ");
  }

  #listWeights() {
    if (!this.details.open || !this.frame) return;
    const { weights, alphas: used } = this.frame;
    const { features, source } = this.sample;
    const byFeature =
      weights && features.map((one, at) => [source.featureName(one.name), number(weights[at], 8)]);
    const byRow = used?.rows.map((row, at) => [row, number(used.values[at], 8)]);
    const scrolled = [...this.list.children].map((frame) => frame.scrollTop);
    const focused = [...this.list.children].indexOf(document.activeElement);
    put(
      this.list,
      byRow && table("Alphas", ["Row", "α"], byRow),
      byFeature && table("Weights", ["Feature", "Weight"], byFeature),
    );
    [...this.list.children].forEach((frame, at) => (frame.scrollTop = scrolled[at] ?? 0));
    this.list.children[focused]?.focus({ preventScroll: true });
  }
}

const alphas = (frame) => frame.alphas && `α > 0 on ${count(frame.alphas.rows.length, "row")}`;
