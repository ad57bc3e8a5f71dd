// The sweeps of the workspace, or of one dataset. With none, it shows nothing.

import { linkTo } from "../address.js";
import { link, section } from "../dom.js";
import { METRICS, heading, moment, nameOf } from "../format.js";
import { pagedTable } from "../paging.js";

export function sweepList(query = {}) {
  const list = pagedTable("Sweeps", "/v1/sweeps", "sweeps", {
    limit: 5,
    query: () => query,
    prepare: (page) => (node.hidden = !page.sweeps.length),
    empty: () => "No sweeps yet.",
    headings: ["Sweep", "Status", "Candidates", "Judged by", "Result", "Started"],
    cells: (sweep) => [
      link(nameOf("Sweep", sweep), linkTo({ sweep: sweep.id })),
      heading(sweep.status),
      `${sweep.progress.finished} of ${sweep.progress.total}`,
      METRICS[sweep.metric],
      sweep.status === "succeeded" &&
        (sweep.best_run_id ? link("Best model", linkTo({ run: sweep.best_run_id })) : "Deleted"),
      moment(sweep.created_at),
    ],
  });
  const node = section("Searches for the best model", list.node);
  return node;
}
