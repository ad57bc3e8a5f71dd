// Puts the views of one classifier together.

import { isPending } from "../api.js";
import { el, failure, fill, latestOnly, put } from "../dom.js";
import { Charts } from "./charts/charts.js";
import { downloads } from "./downloads.js";
import { evidence } from "./evidence.js";
import { Boundary } from "./plane/boundary.js";
import { player } from "./player.js";
import { Readout } from "./readout.js";
import { loadSample } from "./sample.js";
import { Timeline } from "./timeline.js";

const BRIEF_WAIT_SECONDS = 1;

export async function explore(pane, source) {
  const { classifier } = source;
  if (!classifier.updates && !classifier.epochs) {
    return put(
      pane,
      el("p.empty", "The run ended before its first step, so there is nothing to draw."),
    );
  }
  const timeline = new Timeline(source.total);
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
  timeline.addEventListener("step", () => (drawing = showStep()));

  const controls = player(timeline, () => drawing);
  const stage = el(
    "section.stack",
    el("header.heading", el("h2", "Step by step"), boundary.controls),
    el("div.card.stage", controls, readout.node, trouble, boundary.node),
  );
  const showPlayer = () => {
    stage.scrollIntoView();
    controls.querySelector("button").focus({ preventScroll: true });
  };
  const reasons = el("section.stack");
  const showBound = () => {
    boundary.drawBest();
    charts.draw();
    fill(reasons, async () => put(reasons, await evidence(source, bound, timeline, showPlayer)));
  };
  put(pane, stage, reasons, charts.node, charts.proof.node, downloads(source, timeline));
  showStep();
  showBound();
  if (isPending(bound)) {
    bound = boundary.bound = charts.bound = await source.finishedBound();
    if (!pane.isConnected) return;
    // A thinned sample lacks the rows that the bound has now named.
    if (sample.every > 1) return explore(pane, source);
    showBound();
  }
}
