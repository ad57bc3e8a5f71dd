// What a revision changed, and how its parent stood before.

import { linkTo } from "../address.js";
import { find } from "../api.js";
import { el, facts, link, table } from "../dom.js";
import { datasetName, whole } from "../format.js";
import { badge } from "../verdict.js";
import { auditVerdict, auditsOf } from "./auditing.js";

const LISTED = 200;

export async function changes(dataset) {
  const { drop_rows: dropped, relabel, appended_rows: appended } = dataset.changes;
  const parent = await find("datasets", dataset.parent_id);
  const before = parent && (await auditsOf(parent.id)).best;
  const rows = [
    ...relabel.map((one) => [one.row, `Relabelled from ${one.previous_label} to ${one.label}`]),
    ...dropped.map((row) => [row, "Dropped"]),
  ].sort((a, b) => a[0] - b[0]);
  return [
    facts([
      [
        "Made from",
        parent ? link(datasetName(parent), linkTo({ dataset: parent.id })) : "a deleted dataset",
      ],
      ["Relabelled", whole(relabel.length)],
      ["Dropped", whole(dropped.length)],
      appended && ["Added", whole(appended)],
      before && ["Verdict before", badge(auditVerdict(before))],
    ]),
    rows.length > 0 &&
      el(
        "div.wrapping",
        table("Changes", ["Row, as numbered before", "Change"], rows.slice(0, LISTED)),
      ),
    rows.length > LISTED && el("p.note", `The first ${LISTED} changes are listed.`),
  ];
}
