// What became of a run, in a few words. Each tone has a sign as well as a colour.

import { isPending } from "./api.js";
import { el } from "./dom.js";
import { ruleOf } from "./rules.js";

const SIGNS = { good: "✓", bad: "✕", open: "?", plain: "–", busy: "…" };

export function verdictOf(run) {
  if (isPending(run))
    return { tone: "busy", text: run.status === "queued" ? "Queued" : "Training" };
  if (run.status === "failed") return { tone: "bad", text: "Failed" };
  if (run.status === "cancelled") return { tone: "plain", text: "Cancelled" };
  return findingOf(run);
}

/** A cancelled run gets its verdict a little after it has stopped. */
export const isUnfinished = (run) =>
  isPending(run) || (run.status === "cancelled" && run.explanation === null);

export function findingOf({ converged, separable, params }) {
  if (separable === false) {
    return { tone: "bad", text: converged ? "Settled, not separable" : "Not separable" };
  }
  if (converged) return { tone: "good", text: ruleOf(params).objective ? "Settled" : "Converged" };
  if (separable === null && params.validation) return { tone: "plain", text: "Validated" };
  return { tone: "open", text: separable ? "Separable, not converged" : "Undecided" };
}

export const sign = (tone) => el(`span.sign.${tone}`, { "aria-hidden": "true" }, SIGNS[tone]);
export const badge = ({ tone, text }) => el("span.badge", sign(tone), text);
