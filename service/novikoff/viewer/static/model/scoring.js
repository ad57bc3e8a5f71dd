// Takes a file, and gives it back with a model's answer for each row.

import { action, form } from "../actions.js";
import { address, linkTo } from "../address.js";
import { call, create, find, get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import {
  el,
  failure,
  fill,
  link,
  loading,
  prose,
  put,
  section,
  table,
  warningList,
} from "../dom.js";
import { givenOptions, optionFields } from "../file-options.js";
import { checkReadable, dropZone } from "../files.js";
import { count, heading, moment, nameOf, number, shortened, whole } from "../format.js";
import { follow } from "../jobs.js";
import { featureName } from "../messages.js";
import { pagedTable } from "../paging.js";
import { save } from "../saving.js";
import { badge } from "../verdict.js";
import { driftReport, driftVerdict } from "./drift.js";

const [REASONS, SHOWN_ROWS] = [3, 5];
// A longer result goes straight to disk.
const MANY_ROWS = 100_000;

const OPTIONS =
  "header delimiter decimal missing_values drop id_column format index_base encoding sheet skip_lines";

const scoringName = (scoring) => nameOf("Scoring", scoring);

export function scoringSection(name) {
  const [slot, trouble] = [el("div"), el("div")];
  const reasons = el("input", { type: "checkbox", checked: true });
  const again = el("button", { hidden: true }, "Score it again");
  const options = form(
    "form.stack",
    "Reading options",
    () => sent && score(sent),
    optionFields(OPTIONS.split(" ")),
    el("div.controls", again),
  );
  let [shown, sent] = [null, null];

  /** Each scoring has a node of its own, so that a slow one cannot write over a later one. */
  function show(load) {
    const node = el("div.stack.scored", { role: "group", "aria-label": "Scored file" });
    put(trouble);
    put(slot, node);
    fill(node, async () => {
      let scoring = await load(node);
      if (!scoring) return put(node, el("p.note", "That scoring has been deleted."));
      if (slot.contains(node)) address.set({ scoring: (shown = scoring.id) });
      list.restart();
      scoring = await follow(node, pathOf("scorings", scoring.id), scoring, progressOf);
      put(node, await result(scoring));
      list.refresh();
    });
  }

  const score = (file) =>
    show(async (node) => {
      [sent, again.hidden] = [file, false];
      put(node, loading(`Sending ${file.name}…`));
      await checkReadable(file);
      const query = {
        ...givenOptions(options),
        model: name,
        reasons: reasons.checked ? REASONS : 0,
      };
      return create("/v1/scorings", { file, query });
    });

  async function remove({ id }) {
    await call("DELETE", pathOf("scorings", id));
    if (id === shown) {
      address.set({ scoring: null });
      put(slot);
    }
    await list.refresh();
  }

  const list = pagedTable("Scored files", "/v1/scorings", "scorings", {
    limit: 5,
    query: () => ({ model: name }),
    prepare: (page) => (list.node.hidden = mayWrite && !page.scorings.length),
    empty: () => "No file has been scored.",
    headings: ["Scored file", "Version", "Rows", "Drift", "Sent", ""],
    cells: (one) => [
      link(scoringName(one), linkTo({ model: name, scoring: one.id })),
      one.version,
      one.status === "succeeded" ? whole(one.n_rows) : heading(one.status),
      one.drift && badge(driftVerdict(one.drift)),
      moment(one.created_at),
      mayWrite &&
        action("Delete", () => remove(one), {
          question: `Delete the answers for ${scoringName(one)}?`,
          "aria-label": `Delete the answers for ${scoringName(one)}`,
        }),
    ],
  });
  if (address.get("scoring")) show(() => find("scorings", address.get("scoring")));
  list.node.prepend(el("h3", "All scored files"));
  const intake = mayWrite && [
    dropZone(score, (error) => put(trouble, failure(error))),
    el("label.check", reasons, `Give the ${REASONS} main reasons for each answer`),
    el("details", el("summary", "Reading options"), options),
  ];
  return section("Score a file", el("div.card.stack", intake, trouble, slot, list.node));
}

const progressOf = (scoring) => ({
  title: scoring.status === "queued" ? "Queued" : `Scoring ${scoringName(scoring)}`,
  share: scoring.progress,
  content: el("p.note", `${count(scoring.n_rows, "row")} so far.`),
});

async function result(scoring) {
  const { id, n_rows: n, n_failed: failed } = scoring;
  const title = el("h3", scoringName(scoring));
  if (scoring.status !== "succeeded")
    return [
      title,
      scoring.error ? failure(new Error(scoring.error)) : el("p", "It was cancelled."),
    ];
  const path = `${pathOf("scorings", id)}/rows`;
  const { rows } = await get(path, { limit: SHOWN_ROWS });
  const download = (text, format, attributes) => {
    const work = () => save(path, { format }, [scoringName(scoring), "scored"], n > MANY_ROWS);
    return action(text, work, attributes);
  };
  const about = [
    `Version ${scoring.version} scored ${count(n - failed, "row")}.`,
    failed && `${whole(failed)} could not be scored, and the column “error” says why.`,
  ];
  return [
    el(
      "header.heading",
      el("div", title, el("p", about.filter(Boolean).join(" "))),
      el(
        "div.controls",
        download("Save as CSV", "csv", { class: "primary" }),
        download("Save as Parquet", "parquet"),
      ),
    ),
    warningList(scoring.warnings),
    scoring.drift && driftReport(scoring.drift, "the file"),
    rows.length > 0 && [el("h3", "The first answers"), firstRows(rows)],
  ];
}

function firstRows(rows) {
  const isShown = (column) =>
    !/^reason_\d+_contribution$/.test(column) && rows.some((row) => row[column] !== null);
  const columns = Object.keys(rows[0]).filter(isShown);
  const cell = (column, value) => {
    if (value === null) return "";
    if (/^(probability|score)_/.test(column)) return number(value, 3);
    if (column === "warning" || column === "error") return prose(value);
    return shortened(/^reason_\d+$/.test(column) ? featureName(value) : String(value), 60);
  };
  const cells = rows.map((row) => columns.map((column) => cell(column, row[column])));
  return table("First answers", columns, cells);
}
