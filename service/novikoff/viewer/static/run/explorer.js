// Puts the views of one classifier together.

import { isPending } from "../api.js";
import { button, el, failure, fill, latestOnly, put } from "../dom.js";
import { Chart } from "../plot/chart.js";
import { isStreamed } from "../rules.js";
import { Charts, showGap } from "./charts/charts.js";
import { downloads } from "./downloads.js";
import { evidence } from "./evidence.js";
import { Boundary } from "./plane/boundary.js";
import { player } from "./player.js";
import { Readout } from "./readout.js";
import { loadSample } from "./sample.js";
import { Timeline } from "./timeline.js";

const BRIEF_WAIT_SECONDS = 1;
// On more cells than this, a search for the bound is only begun when someone asks for it.
const MANY_CELLS = 1_000_000;

/** The steps, the evidence and the downloads. Each stays if another fails. */
export function explorer(source) {
  const { classifier, dataset } = source;
  if (!classifier.updates && !classifier.epochs)
    return el("p.empty", "The run ended before its first step, so there is nothing to draw.");
  const [pane, timeline] = [el("div.sections"), new Timeline(source.total)];
  const open = () => fill(pane, () => explore(pane, source, timeline));
  const isLarge = !dataset.sparse && dataset.n_rows * dataset.n_features > MANY_CELLS;
  if (isStreamed(source.run.params)) fill(pane, async () => put(pane, await streamed(source)));
  else if (isLarge && classifier.separable === null) {
    const why =
      "This run did not wait to learn whether so many rows are separable. Its steps are drawn " +
      "with that search, which goes over all of them and can take long.";
    const offer = el("div.controls", button("Show the steps", open));
    put(pane, el("section.stack.on-screen", el("h2", "Step by step"), el("p.note", why), offer));
  } else open();
  return [pane, downloads(source, timeline)];
}

async function streamed(source) {
  const chart = new Chart("Primal and dual", "Step");
  showGap(chart, source, await source.steps());
  const why = "This run read its rows a part at a time, so it has no bound and they are not drawn.";
  return el(
    "section.stack.steps",
    el("h2", "Over the run"),
    el("p.note", why),
    el("div.card", chart.node),
  );
}

async function explore(pane, source, timeline) {
  let bound = await source.bound(BRIEF_WAIT_SECONDS);
  const marked = [
    ...(bound.witness?.rows ?? []),
    ...(bound.separator?.rows ?? []),
    ...(bound.support_rows ?? []),
  ];
  const sample = await loadSample(source, [...new Set(marked)]);
  const boundary = new Boundary(sample, bound);
  const readout = new Readout(sample);
  const charts = new Charts(sample, timeline, bound);
  const trouble = el("div");

  let drawing = null;
  const showStep = latestOnly(async () => {
    try {
      const frame = await sample.frame(timeline.step);
      readout.show(frame);
      put(trouble);
      await boundary.show(frame);
    } catch (error) {
      put(trouble, failure(error, showStep));
    }
  });
  timeline.addEventListener("step", () => stage.isConnected && (drawing = showStep()));

  const controls = player(timeline, () => drawing);
  const stage = el(
    "section.stack.steps",
    el("header.heading", el("h2", "Step by step"), boundary.controls),
    el("div.card.stage", controls, readout.node, trouble, boundary.node),
  );
  const showPlayer = () => {
    stage.scrollIntoView();
    controls.querySelector("button").focus({ preventScroll: true });
  };
  const reasons = el("section.stack.steps");
  const showBound = () => {
    boundary.drawBest();
    charts.draw();
    const retry = () => fill(pane, () => explore(pane, source, timeline));
    if (bound.isUnread) return put(reasons, failure(new Error(bound.error), retry));
    fill(reasons, async () => put(reasons, await evidence(source, bound, timeline, showPlayer)));
  };
  put(pane, stage, reasons, charts.node, charts.proof.node);
  showStep();
  showBound();
  if (isPending(bound)) {
    bound = boundary.bound = charts.bound = await source.finishedBound();
    if (!pane.isConnected) return;
    // A thinned sample lacks the rows that the bound has now named.
    if (sample.every > 1) return explore(pane, source, timeline);
    showBound();
  }
}
