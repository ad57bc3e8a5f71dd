// An audit's suspect rows. The user keeps, relabels or drops each, which makes a revision.

import { action } from "../actions.js";
import { goTo } from "../address.js";
import { Problem, create, find, get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, put, select } from "../dom.js";
import { count, datasetName, percent } from "../format.js";
import { inAuditWords } from "../messages.js";
import { pagedTable } from "../paging.js";
import { readRows, rowLayout } from "../rows.js";
import { save } from "../saving.js";
import { startAudit } from "./auditing.js";
import { DROP } from "./choices.js";

const LIKELY = 0.5;

export function suspectList(dataset, audit, choices) {
  const path = `${pathOf("audits", audit.id)}/rows`;
  const labels = dataset.labels.map((one) => one.label);
  const given = new Map();
  const tally = el("span.note", { role: "status" });
  const keepAll = () => choices.choose([...choices.rows.keys()].map((row) => [row, ""]));
  const clear = action("Keep all rows", keepAll, { question: "Forget all your choices?" });

  function showChoices() {
    const { drop_rows: dropped, relabel } = choices.revision;
    put(
      tally,
      `${count(relabel.length, "row")} to relabel, ${count(dropped.length, "row")} to drop.`,
      choices.revisionId && " You have applied these, so Apply opens that revision.",
    );
    clear.hidden = !choices.rows.size;
    for (const one of list.node.querySelectorAll("select"))
      one.value = choices.rows.get(Number(one.dataset.row)) ?? "";
  }

  function chooser({ row, label }) {
    const others = labels.flatMap((other, at) =>
      other === label ? [] : [[at, `Relabel as ${other}`]],
    );
    const onchange = ({ target: { value } }) => choices.choose([[row, value]]);
    const attributes = { onchange, "aria-label": `What to do with row ${row}`, "data-row": row };
    return select([["", "Keep"], ...others, [DROP, "Drop"]], choices.rows.get(row), attributes);
  }

  // The list is in order of suspicion, so it is read only as far as the likely rows go.
  async function takeSuggestions() {
    const suggested = [];
    let page = { rows: [], next: undefined };
    do {
      page = await get(path, { cursor: page.next });
      for (const { row, suspicion, suggested_label: label } of page.rows)
        if (suspicion >= LIKELY && labels.includes(label))
          suggested.push([row, String(labels.indexOf(label))]);
    } while (page.next !== null && page.rows.at(-1).suspicion >= LIKELY);
    choices.choose(suggested.filter(([row]) => !choices.rows.has(row)));
  }

  async function apply() {
    if (!choices.rows.size)
      throw new Problem("Every row is kept. First choose some to relabel or to drop.");
    if (choices.revisionId && (await find("datasets", choices.revisionId)))
      return goTo({ dataset: choices.revisionId });
    const stem = datasetName(dataset).replace(/, revised$/, "");
    const json = { ...choices.revision, name: `${stem.slice(0, 150)}, revised` };
    const revised = await create(`${pathOf("datasets", dataset.id)}/revisions`, { json });
    choices.keep(revised.id);
    // The revision stands even if its audit cannot start. Its page then offers one.
    await startAudit(revised).catch(() => null);
    goTo({ dataset: revised.id });
  }

  const layout = rowLayout(dataset);
  const list = pagedTable("Suspect rows", path, "rows", {
    empty: () => "No row is suspect.",
    prepare: async (page) =>
      (
        await readRows(
          dataset,
          page.rows.map((one) => one.row),
        )
      ).forEach((one) => given.set(one.row, one)),
    headings: layout.headings([...(mayWrite ? ["Do"] : []), "Suggested", "Suspicion", "Reasons"]),
    cells: (one) =>
      layout.cells(given.get(one.row), [
        ...(mayWrite ? [chooser(one)] : []),
        String(one.suggested_label ?? "the rest"),
        percent(one.suspicion),
        el("span.reasons", inAuditWords(one.reasons.join(" "))),
      ]),
  });
  choices.onchange = showChoices;
  showChoices();
  const download = action("Save as CSV", () =>
    save(path, { format: "csv" }, [datasetName(dataset), "suspects"]),
  );
  const likely = audit.suspects.likely_mislabelled;
  return el(
    "div.stack",
    el(
      "header.heading",
      el("h3", `${count(audit.suspects.n_rows, "suspect row")}, the most suspect first`),
      download,
    ),
    list.node,
    mayWrite &&
      el(
        "div.controls",
        action("Apply, as a new revision", apply, { class: "primary" }),
        likely > 0 && action("Choose the suggested label for the likely ones", takeSuggestions),
        clear,
        tally,
      ),
  );
}
