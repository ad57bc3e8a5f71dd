// The list of runs: filtered, paged, and kept fresh while any is pending.

import { address, runLink } from "../address.js";
import { call, get, isPending, runPath } from "../api.js";
import { button, el, failure, field, latestOnly, loading, put, select, table } from "../dom.js";
import { moment, percent, runName, whole } from "../format.js";
import { loadRules, ruleName } from "../rules.js";
import { badge, findingOf } from "../verdict.js";

const PAGE = 10;
const REFRESH_MS = 1000;
const STATUSES = {
  queued: "Queued",
  running: "Running",
  succeeded: "Succeeded",
  failed: "Failed",
  cancelled: "Cancelled",
};
const VERDICTS = new Map([
  ["converged", ["Converged", { converged: true }]],
  ["unconverged", ["Not converged", { converged: false }]],
  ["separable", ["Separable", { separable: true }]],
  ["inseparable", ["Not separable", { separable: false }]],
]);
const HEADINGS = ["Run", "Verdict", "Status", "Accuracy", "Updates", "Rule", "Started"];

export function runList() {
  const body = el("div.runs", loading());
  const cursors = [];
  let next = null;
  let timer = null;

  const refresh = latestOnly(async () => {
    clearTimeout(timer);
    const query = {
      status: status.value || null,
      ...VERDICTS.get(verdict.value)?.[1],
      limit: PAGE,
    };
    try {
      await loadRules();
      let page = { runs: [], next: cursors.at(-1) };
      do page = await get("/v1/runs", { ...query, cursor: page.next });
      while (!page.runs.length && page.next !== null);
      show(page);
      if (page.runs.some(isPending)) timer = setTimeout(refresh, REFRESH_MS);
    } catch (error) {
      put(body, failure(error, refresh));
    }
  });

  function show(page) {
    const focused = body.contains(document.activeElement) && document.activeElement.id;
    const scrolled = body.querySelector(".table")?.scrollLeft ?? 0;
    const nothing =
      status.value || verdict.value
        ? "No run matches these filters."
        : "No runs yet. Drop a file above, or try an example.";
    put(
      body,
      page.runs.length ? table("Runs", HEADINGS, page.runs.map(cells)) : el("p.empty", nothing),
    );
    body.firstChild.scrollLeft = scrolled;
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    next = page.next;
    newer.disabled = !cursors.length;
    older.disabled = next === null;
    pager.hidden = newer.disabled && older.disabled;
  }

  function cells(run) {
    const cancel = () =>
      call("POST", `${runPath(run.id)}/cancel`).then(refresh, (error) =>
        put(body, failure(error, refresh)),
      );
    const hasFinding = !isPending(run) && (run.status === "succeeded" || run.separable !== null);
    return [
      el("a", { href: runLink(run.id), id: `open-${run.id}` }, runName(run)),
      hasFinding && badge(findingOf(run)),
      [
        STATUSES[run.status],
        isPending(run) && button("Cancel", cancel, { id: `cancel-${run.id}` }),
      ],
      percent(run.training_accuracy),
      whole(run.progress.updates),
      ruleName(run),
      moment(run.created_at),
    ];
  }

  function onchange() {
    address.set({ status: status.value || null, verdict: verdict.value || null });
    cursors.length = 0;
    refresh();
  }

  function turn(cursor) {
    if (cursor === undefined) cursors.pop();
    else if (cursor !== cursors.at(-1)) cursors.push(cursor);
    refresh();
  }

  const filter = (name, options) =>
    select([["", "Any"], ...options], address.get(name), { onchange });
  const status = filter("status", Object.entries(STATUSES));
  const verdict = filter(
    "verdict",
    [...VERDICTS].map(([value, [text]]) => [value, text]),
  );
  const newer = button("Newer", () => turn());
  const older = button("Older", () => turn(next));
  const pager = el("nav.controls", { "aria-label": "Pages", hidden: true }, newer, older);
  addEventListener("pageshow", (event) => event.persisted && refresh());
  refresh();
  return el(
    "section.stack",
    el(
      "header.heading",
      el("h2", "Runs"),
      el("div.controls", field("Status", status), field("Verdict", verdict)),
    ),
    body,
    pager,
  );
}
