// The batches of feedback that a model was sent, and what became of each.

import { action } from "../actions.js";
import { address, linkTo } from "../address.js";
import { call, find, isPending, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, field, link, prose, select } from "../dom.js";
import { count, heading, moment } from "../format.js";
import { pagedTable } from "../paging.js";
import { badge } from "../verdict.js";

const FILTERS = new Map([
  ["held", { outcome: "held" }],
  ["failed", { status: "failed" }],
  ["published", { outcome: "published" }],
  ["cancelled", { status: "cancelled" }],
]);

function outcomeOf(batch) {
  if (batch.version) return { tone: "good", text: `In version ${batch.version}` };
  if (batch.outcome === "held") return { tone: "open", text: "Held" };
  if (isPending(batch)) return { tone: "busy", text: "Being learned" };
  return { tone: batch.status === "failed" ? "bad" : "plain", text: heading(batch.status) };
}

/** `onchange` is told whenever a batch may have made a version. */
export function feedbackList(name, onchange) {
  /** The runs of held batches, or null for one that has been deleted. */
  const runs = new Map();
  const findRun = async ({ run_id: id }) => runs.has(id) || runs.set(id, await find("runs", id));

  function details(batch) {
    const { error, explanation, warnings } = batch;
    const said = [error ?? explanation, ...warnings].filter(Boolean).join(" ");
    const run = runs.get(batch.run_id)
      ? link("Open its run", linkTo({ run: batch.run_id }))
      : "Its run has been deleted, but it can be learned again.";
    return el("span.reasons", prose(said), batch.outcome === "held" && [" ", run]);
  }

  function actions(batch) {
    const doing = (how) => async () => {
      await call("POST", `${pathOf("feedback", batch.id)}/${how}`);
      await Promise.all([list.refresh(), onchange()]);
    };
    if (isPending(batch)) return action("Cancel", doing("cancel"));
    const question = "The guard found that this batch makes the model worse. Publish it anyway?";
    return [
      action("Try again", doing("retry")),
      batch.outcome === "held" && action("Publish anyway", doing("publish"), { question }),
    ];
  }

  function filter() {
    address.set({ feedback: shown.value || null });
    list.restart();
  }

  const choices = [["", "All"], ...[...FILTERS.keys()].map((one) => [one, heading(one)])];
  const shown = select(choices, address.get("feedback"), { onchange: filter });
  const list = pagedTable("Batches", `${pathOf("models", name)}/feedback`, "feedback", {
    query: () => FILTERS.get(shown.value),
    prepare: (page) =>
      Promise.all(page.feedback.filter((one) => one.outcome === "held").map(findRun)),
    empty: () => (shown.value ? `No batch is ${shown.value}.` : "The model has had no feedback."),
    headings: ["Outcome", "Sent", "By", "Size", "Details", ""],
    cells: (batch) => [
      badge(outcomeOf(batch)),
      moment(batch.created_at),
      batch.key ?? "–",
      count(batch.n_rows, "row"),
      details(batch),
      mayWrite && !batch.version && el("div.controls", actions(batch)),
    ],
  });
  const node = el("div.stack", el("div.controls", field("Show batches", shown)), list.node);
  return { node, refresh: list.refresh };
}
