// A model's versions.

import { action } from "../actions.js";
import { linkTo } from "../address.js";
import { create, get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, link } from "../dom.js";
import { heading, moment, percent, runName } from "../format.js";
import { pagedTable } from "../paging.js";
import { changedElsewhere } from "./publishing.js";

/** `load` fetches the runs of some versions, and `cells` then gives a link and a figure for one. */
export function runLinks() {
  const runs = new Map();
  const load = async ({ run_id: id }) => runs.set(id, await get(pathOf("runs", id)));
  return {
    load: (versions) => Promise.all(versions.filter((one) => one.available).map(load)),
    cells({ run_id: id, available }) {
      if (!available) return ["deleted", ""];
      return [
        link(runName(runs.get(id)), linkTo({ run: id })),
        percent(runs.get(id).validation?.accuracy),
      ];
    },
  };
}

/** `current()` gives the version that the page shows, and `onchange` looks for a newer one. */
export function versionList(name, current, onchange) {
  const [path, runs] = [pathOf("models", name), runLinks()];

  async function rollBack(version) {
    const json = { version, if_version: current().version };
    await create(`${path}/rollback`, { json }).catch(changedElsewhere).finally(onchange);
  }

  const last = ({ version, run_id: id, available }) => {
    if (version === current().version) return el("strong", "Serving");
    const about = {
      "aria-label": `Roll back to version ${version}`,
      question: `Roll ${name} back to version ${version}? Its callers get that run's answers at once.`,
    };
    const canBeServed = available && id !== current().run_id;
    return mayWrite && canBeServed && action("Roll back", () => rollBack(version), about);
  };
  return pagedTable("Versions", `${path}/history`, "versions", {
    prepare: (page) => runs.load(page.versions),
    empty: () => "No versions.",
    headings: ["Version", "Run", "Held out", "Cause", "By", "When", ""],
    cells: (one) => [
      one.version,
      ...runs.cells(one),
      one.rollback_to ? `Rollback to ${one.rollback_to}` : heading(one.cause ?? "switch"),
      one.key ?? "–",
      moment(one.created_at),
      last(one),
    ],
  });
}
