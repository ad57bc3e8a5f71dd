// A dataset's audit: what it proved, and the rows that it suspects.

import { action } from "../actions.js";
import { isPending, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, facts, fill, prose, put, section, table, warningList } from "../dom.js";
import { duration, whole } from "../format.js";
import { follow } from "../jobs.js";
import { inAuditWords } from "../messages.js";
import { sign } from "../verdict.js";
import { auditVerdict, auditsOf, interval, startAudit } from "./auditing.js";
import { Choices } from "./choices.js";
import { suspectList } from "./suspects.js";

const ABOUT =
  "An audit proves how many rows every straight boundary gets wrong, and finds the labels to check.";

export function auditSection(dataset) {
  const [body, choices] = [el("div.stack"), new Choices(dataset)];
  const again = (text) => mayWrite && action(text, () => startAudit(dataset).then(load));
  const load = () => void fill(body, show);

  async function show() {
    const { latest, best } = await auditsOf(dataset.id);
    const card = el("div.card.stack");
    put(body, card);
    if (!latest) return put(card, el("div.heading", el("p", ABOUT), again("Audit the labels")));
    if (isPending(latest)) {
      await follow(card, pathOf("audits", latest.id), latest, progressOf);
      return show();
    }
    const { tone, text } = auditVerdict(best);
    const fate = latest.error ? `failed. ${latest.error}` : "was cancelled.";
    put(
      card,
      el("header.heading", el("h3.verdict", sign(tone), text), again("Audit again")),
      best.id !== latest.id && warningList([`This audit stands, since a later one ${fate}`]),
      el("p.explanation", prose(inAuditWords(best.explanation ?? best.error ?? ""))),
      findings(best),
    );
    if (best.suspects?.n_rows) body.append(suspectList(dataset, best, choices));
  }

  load();
  return section("Audit", body);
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
