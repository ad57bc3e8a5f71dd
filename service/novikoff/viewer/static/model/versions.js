// A model's versions.

import { action } from "../actions.js";
import { linkTo } from "../address.js";
import { call, get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, link, section } from "../dom.js";
import { heading, moment, percent, runName } from "../format.js";
import { pagedTable } from "../paging.js";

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

export function versionList(model) {
  const [path, runs] = [pathOf("models", model.name), runLinks()];
  async function rollBack(version) {
    await call("POST", `${path}/rollback`, { json: { version, if_version: model.version } });
    location.reload();
  }
  const last = ({ version, run_id: id, available }) => {
    if (version === model.version) return el("strong", "Serving");
    const name = { "aria-label": `Roll back to version ${version}` };
    return (
      mayWrite &&
      available &&
      id !== model.run_id &&
      action("Roll back", () => rollBack(version), name)
    );
  };
  const list = pagedTable("Versions", `${path}/history`, "versions", {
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
  return section("Versions", list.node);
}
