// How far a pending run has come.

import { isPending } from "../api.js";
import { el, facts } from "../dom.js";
import { duration, whole } from "../format.js";
import { isSolved, ruleOf } from "../rules.js";
import { verdictOf } from "../verdict.js";

export function progressOf(run) {
  const { epoch, max_epochs: most, updates } = run.progress;
  const figures = facts([
    [isSolved(run.params) ? "Iteration" : "Epoch", `${whole(epoch)} of at most ${whole(most)}`],
    !isSolved(run.params) && ["Updates", whole(updates)],
    ["Training time", duration(run.timings.train_seconds)],
  ]);
  return {
    title: isPending(run) ? verdictOf(run).text : "Stopping",
    share: Number(epoch) / Number(most),
    content: [el("p.note", noteOn(run)), figures],
  };
}

function noteOn(run) {
  if (run.status === "queued") return "Waiting for a worker.";
  if (run.classifiers.every((one) => one.stop_reason))
    return "Deciding whether the data is separable.";
  if (ruleOf(run.params).is_dual && !run.progress.updates)
    return "Getting ready. The first dual run on a machine compiles its loop, for up to a minute.";
  return "You can leave this page. A cancelled run keeps its steps so far.";
}
