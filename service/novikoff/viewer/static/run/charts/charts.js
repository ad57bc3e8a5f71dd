// The charts of a run over time, which zoom together.

import { button, el, failure, latestOnly, put } from "../../dom.js";
import { count, heading, whole } from "../../format.js";
import { Chart } from "../../plot/chart.js";
import { COLOURS, INK } from "../../plot/figure.js";
import { CAN_DRAG } from "../../plot/plot.js";
import { History } from "./history.js";
import { Proof } from "./proof.js";

const ZOOM = 10;
const DASHES = [undefined, "dash", "dot", undefined, "dash", "dot"];

export function showGap(chart, source, steps) {
  const measured = steps.filter((step) => step.step > 0);
  const lines = Object.keys(source.classifier.objective).map((name, index) => ({
    name,
    y: measured.map((step) => step[name]),
    colour: COLOURS[index],
  }));
  const caption =
    "The weights reach the primal, and none can go below the dual. The run stops as the two meet.";
  chart.show(
    measured.map((step) => step.step),
    lines,
    { caption, fromZero: true },
  );
}

export class Charts {
  #steps = [];

  constructor(sample, timeline, bound) {
    const { source } = sample;
    Object.assign(this, { source, timeline, bound, history: new History(sample) });
    const onzoom = (range) => timeline.zoomTo(...(range ?? [0, timeline.total]));
    const byStep = (title) =>
      new Chart(title, "Step", { onzoom, onpick: (step) => timeline.goTo(step) });
    const byEpoch = (title) =>
      new Chart(title, "Epoch", { onzoom: (range) => onzoom(range && this.#stepsOf(range)) });
    // A solver makes one update in every epoch, which would be nothing to look at.
    this.updates = !source.isSolved && byEpoch("Updates per epoch");
    this.gap = source.isSolved && byStep("Primal and dual");
    this.objective = source.rule.objective && byEpoch(heading(source.rule.objective));
    this.loss = source.isJoint ? null : byStep("Loss");
    this.mistakes = source.isJoint ? null : byStep("Mistakes");
    this.weights = byStep(source.hasKernel ? "α by row" : "Weights");
    this.proof = new Proof(byStep);
    this.zoomIn = button("Zoom in", () => timeline.zoomBy(ZOOM));
    this.zoomOut = button("Zoom out", () => timeline.zoomBy(1 / ZOOM));
    this.zoomAll = button("All steps", () => onzoom());
    this.extent = el("p.note", { role: "status" });
    this.trouble = el("div");
    this.stepCharts = [this.gap, this.loss, this.mistakes, this.weights].filter(Boolean);
    const charts = [this.updates, this.objective, ...this.stepCharts].filter(Boolean);
    this.controls = el("div.controls", this.zoomIn, this.zoomOut, this.zoomAll);
    this.node = el(
      "section.stack.steps",
      el("header.heading", el("div", el("h2", "Over the run"), this.extent), this.controls),
      this.trouble,
      el(
        "div.card.pair",
        charts.map((chart) => chart.node),
      ),
    );
    timeline.addEventListener("range", () => this.node.isConnected && this.draw());
    timeline.addEventListener("step", () => this.#point());
  }

  /** The steps on hand that enclose a range of epochs. */
  #stepsOf([first, last]) {
    const before = this.#steps.findLast((step) => step.epoch < first) ?? this.#steps[0];
    const after = this.#steps.find((step) => step.epoch > last) ?? this.#steps.at(-1);
    return [before.step, after.step];
  }

  #point() {
    for (const chart of [...this.stepCharts, ...this.proof.charts])
      chart.plot.mark(this.timeline.step);
  }

  draw = latestOnly(async () => {
    const { from, to, span, isZoomed } = this.timeline;
    // A drag can zoom in on a run that is too short for the buttons to.
    this.controls.hidden = !isZoomed && span <= ZOOM;
    // Not `disabled`, which would drop the keyboard's focus at the end of a zoom.
    this.zoomIn.ariaDisabled = span <= ZOOM;
    this.zoomOut.ariaDisabled = this.zoomAll.ariaDisabled = !isZoomed;
    this.node.ariaBusy = true;
    this.proof.describe(this.bound, this.source);
    try {
      this.#show(await this.history.read(from, to, this.proof.hasCurves));
      put(this.trouble);
    } catch (error) {
      put(this.trouble, failure(error, this.draw));
    }
    this.node.ariaBusy = null;
  });

  #show({ steps, stepStride, epochs, epochStride }) {
    this.#steps = steps;
    const x = steps.map((step) => step.step);
    const range = `Steps ${whole(x[0])} to ${whole(x.at(-1))}`;
    const extent =
      stepStride > 1
        ? `${range}, thinned to one in ${whole(stepStride)}; peaks between them are not drawn.`
        : `${range}, every one drawn.`;
    put(this.extent, extent, CAN_DRAG && " Drag across a chart to zoom, or click to go to a step.");

    const one = (items, name, field, more) => [
      { name, y: items.map((item) => item[field]), colour: COLOURS[0], ...more },
    ];
    const numbers = epochs.map((epoch) => epoch.epoch);
    const thinning = epochStride > 1 ? ` One epoch in ${whole(epochStride)} is drawn.` : "";
    const { title, pace, objective } = this.source.rule;
    const about =
      pace === "every_row"
        ? `${title} takes a step on every row.`
        : "A run has converged once an epoch has none.";
    if (this.gap) showGap(this.gap, this.source, steps);
    else
      this.updates.show(numbers, one(epochs, "updates", "updates", { bars: true }), {
        caption: about + thinning,
        fromZero: true,
      });
    if (objective) {
      const caption = `What ${title} lowers, at the end of each epoch.${thinning}`;
      this.objective.show(numbers, one(epochs, objective.split("_").at(-1), objective), {
        caption,
        fromZero: true,
      });
    }
    this.loss?.show(x, one(steps, "loss", "loss"), {
      caption: "−Σ y·score over the mistakes. It need not fall at each step.",
      fromZero: true,
    });
    this.mistakes?.show(x, one(steps, "mistakes", "training_errors", { counts: true }), {
      caption: "Rows with y·score ≤ 0, so a tie counts.",
      fromZero: true,
    });
    this.#showWeights(x, steps);
    this.proof.show(x, steps);
    this.#point();
  }

  #showWeights(x, steps) {
    const { curves, candidates } = this.history;
    const lines = curves.map(({ name, valueOf }, index) => ({
      name,
      y: steps.map(valueOf),
      colour: COLOURS[index],
      dash: DASHES[index],
    }));
    lines.push({ name: "bias", y: steps.map((step) => step.bias), colour: INK, dash: "dashdot" });
    const things = count(candidates, this.source.hasKernel ? "corrected row" : "weight");
    const caption = [
      this.source.hasKernel && "A kernel has no weights; α grows each time a row is corrected.",
      curves.length < candidates &&
        `${curves.length} of ${things} are drawn, chosen for their size at the end.`,
      !this.source.hasKernel && this.source.run.params.standardize && "In standardized units.",
    ];
    this.weights.show(x, lines, { caption: caption.filter(Boolean).join(" ") });
  }
}
