// What guards a model, and the feedback that it has not learned.

import { action } from "../actions.js";
import { linkTo } from "../address.js";
import { call, get, isPending, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, later, link, prose, section } from "../dom.js";
import { count, moment, words } from "../format.js";
import { pagedTable } from "../paging.js";

const WAIT_SECONDS = 20;

async function guardNote(name) {
  const guard = await get(`${pathOf("models", name)}/guard`).catch((error) => {
    if (error.facts?.status !== 404) throw error;
  });
  if (!guard) return el("p.note", "The model has no guard, so all its feedback is published.");
  return el(
    "p.note",
    `The guard holds back a version whose ${words(guard.metric)} on `,
    guard.dataset_id
      ? link("its dataset", linkTo({ dataset: guard.dataset_id }))
      : "the rows that the model already knew",
    ` is worse by more than ${guard.max_drop}, or whose probabilities are clearly worse.`,
  );
}

/** Asks to publish or to retry a batch, and shows the model once that has ended. */
async function learn(batch, how) {
  const path = pathOf("feedback", batch.id);
  let now = await call("POST", `${path}/${how}`, { wait: WAIT_SECONDS });
  while (isPending(now)) now = await call("GET", path, { wait: WAIT_SECONDS });
  location.reload();
}

function batchTable(name, model, { query, empty, why, last }) {
  return pagedTable(name, `${pathOf("models", model.name)}/feedback`, "feedback", {
    query: () => query,
    empty: () => empty,
    headings: ["Sent", "By", "Size", why, "Run", ""],
    cells: (batch) => [
      moment(batch.created_at),
      batch.key ?? "–",
      count(batch.n_rows, "row"),
      el("span.reasons", prose(batch.error ?? batch.explanation ?? "")),
      batch.run_id && link("Open", linkTo({ run: batch.run_id })),
      mayWrite &&
        el(
          "div.controls",
          action("Try again", () => learn(batch, "retry")),
          last?.(batch),
        ),
    ],
  }).node;
}

export function heldFeedback(model) {
  const question = "The guard found that this batch makes the model worse. Publish it anyway?";
  return section(
    "Held feedback",
    later(() => guardNote(model.name)),
    batchTable("Held feedback", model, {
      query: { outcome: "held" },
      empty: "No feedback is held back.",
      why: "Why it was held",
      last: (batch) => action("Publish anyway", () => learn(batch, "publish"), { question }),
    }),
  );
}

export function failedFeedback(model) {
  return section(
    "Failed feedback",
    batchTable("Failed feedback", model, {
      query: { status: "failed" },
      empty: "No feedback has failed.",
      why: "Why it failed",
    }),
  );
}
