// Follows a job on the server: a run, a sweep or an audit.

import { action } from "./actions.js";
import { call, isPending } from "./api.js";
import { mayWrite } from "./caller.js";
import { el, failure, put, sleep } from "./dom.js";
import { sign } from "./verdict.js";

const WAIT_SECONDS = 1;
const RETRY_MS = 2000;

/**
 * Show in `node` how far the job has come, and give the job once it has ended.
 * `describe(job)` gives { title, share, content }.
 */
export async function follow(node, path, job, describe, isUnfinished = isPending) {
  if (!isUnfinished(job)) return job;
  const [heading, body, trouble] = [
    el("span", { "aria-live": "polite" }),
    el("div.stack"),
    el("div"),
  ];
  const bar = el("progress", { "aria-label": "Progress" });
  const cancel = action("Cancel", () => call("POST", `${path}/cancel`));
  const header = el("header.heading", el("h2.verdict", sign("busy"), heading), cancel);
  put(node, el("div.stack", header, bar, body, trouble));
  while (isUnfinished(job)) {
    const { title, share, content } = describe(job);
    if (heading.textContent !== title) put(heading, title);
    cancel.hidden = !(mayWrite && isPending(job));
    bar.value = share;
    put(body, content);
    try {
      // The server holds the request only for a pending job.
      if (!isPending(job)) await sleep(WAIT_SECONDS * 1000);
      job = await call("GET", path, { wait: WAIT_SECONDS });
      put(trouble);
    } catch (error) {
      if (error.facts?.status === 404) throw error;
      put(trouble, failure(error));
      await sleep(RETRY_MS);
    }
  }
  put(node);
  return job;
}
