// A table of runs.

import { action } from "../actions.js";
import { linkTo } from "../address.js";
import { call, isPending, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, link } from "../dom.js";
import {
  METRICS,
  figure,
  heading,
  metricName,
  moment,
  percent,
  positiveLabel,
  runName,
  whole,
} from "../format.js";
import { pagedTable } from "../paging.js";
import { ruleName } from "../rules.js";
import { badge, findingOf, isUnfinished } from "../verdict.js";

const HEADINGS = ["Run", "Verdict", "Status", "Held out", "Training", "Updates", "Rule", "Started"];

/** The options are those of `pagedTable`, and `tick(run)`, which gives a cell to put first. */
export function runTable({ tick, ...options }) {
  function cells(run) {
    const cancel = () => call("POST", `${pathOf("runs", run.id)}/cancel`).then(list.refresh);
    const hasFinding = !isPending(run) && (run.status === "succeeded" || run.separable !== null);
    const metric = options.query().sort?.replace("-", "");
    const isOther = run.validation && metric in METRICS && metric !== "accuracy";
    const tags = Object.entries(run.tags).map((pair) => pair.join(":"));
    return [
      ...(tick ? [tick(run)] : []),
      [link(runName(run), linkTo({ run: run.id })), el("p.note", tags.join(", "))],
      hasFinding && badge(findingOf(run)),
      heading(run.status),
      isOther
        ? `${metricName(metric, positiveLabel(run))} ${figure(metric, run.validation[metric])}`
        : percent(run.validation?.accuracy),
      percent(run.training_accuracy),
      whole(run.progress.updates),
      ruleName(run),
      moment(run.created_at),
      mayWrite && isPending(run) && action("Cancel", cancel),
    ];
  }

  const headings = [...(tick ? ["Pick"] : []), ...HEADINGS, ""];
  const list = pagedTable("Runs", "/v1/runs", "runs", {
    ...options,
    headings,
    cells,
    isLive: isUnfinished,
  });
  list.node.classList.add("runs");
  return list;
}
