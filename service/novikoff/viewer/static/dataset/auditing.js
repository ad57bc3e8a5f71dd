// Starts and finds a dataset's audits, and says in a few words what one proved.

import { create, get, isPending, pathOf } from "../api.js";
import { count, heading, whole } from "../format.js";

const SEARCHED = 50;

export const startAudit = (dataset) =>
  create(`${pathOf("datasets", dataset.id)}/audit`, { json: {} });

/**
 * Give the dataset's `latest` audit, and the `best` of those that have ended: the last to succeed,
 * or else the last that ranked rows, or else the last.
 */
export async function auditsOf(id) {
  const { audits } = await get("/v1/audits", { dataset_id: id, limit: SEARCHED });
  const read = (audit) => audit && get(pathOf("audits", audit.id));
  // It may have ended since it was listed.
  const latest = await read(audits[0]);
  const ended = [latest, ...audits.slice(1)].filter((one) => one && !isPending(one));
  const best =
    ended.find((one) => one.status === "succeeded") ??
    ended.find((one) => one.suspects) ??
    ended[0];
  return { latest, best: best === latest ? latest : await read(best) };
}

export const interval = ({ at_least: least, at_most: most }) =>
  least === most ? count(most, "row") : `${whole(least)} to ${count(most, "row")}`;

export function auditVerdict({ classifiers, status }) {
  const found = classifiers.map((one) => one.fewest_rows);
  if (found.length && found.every((one) => one?.at_most === 0))
    return { tone: "good", text: "Separable" };
  if (!found.some((one) => one?.at_least > 0))
    return { tone: "open", text: status === "succeeded" ? "Undecided" : heading(status) };
  const extent = found.length === 1 ? `: the best boundary gets ${interval(found[0])} wrong` : "";
  return { tone: "bad", text: `Not separable${extent}` };
}
