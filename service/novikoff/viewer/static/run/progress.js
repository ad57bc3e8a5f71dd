// A pending run: how far it has come, and the way to stop it.

import { call, isPending, runPath } from "../api.js";
import { button, el, facts, failure, put, sleep } from "../dom.js";
import { duration, whole } from "../format.js";
import { ruleOf } from "../rules.js";
import { sign, verdictOf } from "../verdict.js";

const WAIT_SECONDS = 1;
const RETRY_MS = 2000;

/** Keep the card up to date, and give the run once it has ended. */
export async function follow(card, run) {
  const [heading, figures, trouble] = [el("span", { role: "status" }), el("div"), el("div")];
  const [bar, note] = [el("progress", { "aria-label": "Epochs" }), el("p.note")];
  const cancel = button("Cancel", async () => {
    cancel.disabled = true;
    await call("POST", `${runPath(run.id)}/cancel`).catch((error) => {
      put(trouble, failure(error));
      cancel.disabled = false;
    });
  });
  put(
    card,
    el("header.heading", el("h2.verdict", sign("busy"), heading), cancel),
    note,
    bar,
    figures,
    trouble,
  );
  while (isPending(run)) {
    const { epoch, max_epochs: most, updates } = run.progress;
    const { text } = verdictOf(run);
    if (heading.textContent !== text) put(heading, text);
    put(note, noteOn(run));
    bar.value = Number(epoch) / Number(most);
    put(
      figures,
      facts([
        ["Epoch", `${whole(epoch)} of at most ${whole(most)}`],
        ["Updates", whole(updates)],
        ["Training time", duration(run.timings.train_seconds)],
      ]),
    );
    try {
      run = await call("GET", runPath(run.id), { wait: WAIT_SECONDS });
      if (!cancel.disabled) put(trouble);
    } catch (error) {
      if (error.facts?.status === 404) throw error;
      put(trouble, failure(error));
      await sleep(RETRY_MS);
    }
  }
  return run;
}

function noteOn(run) {
  if (run.status === "queued") return "Waiting for a worker.";
  if (run.classifiers.every((one) => one.stop_reason))
    return "Deciding whether the data is separable.";
  if (ruleOf(run.params).is_dual && !run.progress.updates)
    return "Getting ready. The first dual run on a machine compiles its loop, for up to a minute.";
  return "You can leave this page. A cancelled run keeps its steps so far.";
}
