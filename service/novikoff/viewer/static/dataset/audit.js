// A dataset's latest audit: what it proved, and the rows that it suspects.

import { action } from "../actions.js";
import { call, get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, facts, fill, prose, put, section, table } from "../dom.js";
import { count, duration, heading, whole } from "../format.js";
import { follow } from "../jobs.js";
import { inAuditWords } from "../messages.js";
import { sign } from "../verdict.js";
import { suspectList } from "./suspects.js";

const ABOUT =
  "An audit proves how many rows every straight boundary gets wrong, and finds the labels to check.";

export const startAudit = (dataset) =>
  call("POST", `${pathOf("datasets", dataset.id)}/audit`, { json: {} });

export async function latestAudit(id) {
  const [latest] = (await get("/v1/audits", { dataset_id: id, limit: 1 })).audits;
  return latest && get(pathOf("audits", latest.id));
}

export function auditSection(dataset) {
  const body = el("div.stack");
  const again = (text) => mayWrite && action(text, () => startAudit(dataset).then(load));
  const load = () => void fill(body, show);

  async function show() {
    let audit = await latestAudit(dataset.id);
    const card = el("div.card.stack");
    put(body, card);
    if (!audit) return put(card, el("div.heading", el("p", ABOUT), again("Audit the labels")));
    audit = await follow(card, pathOf("audits", audit.id), audit, progressOf);
    const { tone, text } = auditVerdict(audit);
    put(
      card,
      el("header.heading", el("h3.verdict", sign(tone), text), again("Audit again")),
      el("p.explanation", prose(inAuditWords(audit.explanation ?? audit.error ?? ""))),
      findings(audit),
    );
    if (audit.suspects?.n_rows) body.append(suspectList(dataset, audit));
  }

  load();
  return section("Audit", body);
}

const interval = ({ at_least: least, at_most: most }) =>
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

function findings({ classifiers, suspects }) {
  const rows = classifiers
    .filter((one) => one.fewest_rows)
    .map((one) => [String(one.positive_label), interval(one.fewest_rows)]);
  return [
    classifiers.length > 1 &&
      table(
        "Fewest wrong rows",
        ["Label, against the rest", "The best boundary gets wrong, as proved"],
        rows,
      ),
    suspects?.n_rows > 0 &&
      facts([
        ["Likely mislabelled", whole(suspects.likely_mislabelled)],
        ["Where labels overlap", whole(suspects.overlapping)],
        ["Contradicted", whole(suspects.contradicted)],
      ]),
  ];
}

function progressOf(audit) {
  const { status, seconds, max_seconds: most, classifiers } = audit;
  const soFar =
    classifiers.some((one) => one.fewest_rows) &&
    ` So far: ${auditVerdict(audit).text.toLowerCase()}.`;
  return {
    title: status === "queued" ? "Queued" : "Auditing",
    share: seconds / most,
    content: el(
      "p.note",
      `It takes up to ${duration(most)}. Cancelling keeps what it has found.`,
      soFar,
    ),
  };
}
