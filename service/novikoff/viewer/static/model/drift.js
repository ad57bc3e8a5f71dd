// Which columns differ from those that a model was trained on.

import { action } from "../actions.js";
import { get, pathOf } from "../api.js";
import { bar } from "../bars.js";
import { el, fill, prose, put, table } from "../dom.js";
import { count, moment, whole } from "../format.js";
import { featureName } from "../messages.js";
import { badge } from "../verdict.js";

const SCORE = "(score)";
// The server judges no fewer.
const FEWEST_ROWS = 10;

const columnName = ({ column }) => (column === SCORE ? "The model's score" : featureName(column));
const countColumns = (found) => found.filter(({ column }) => column !== SCORE).length;

function driftTable(name, columns) {
  const cells = (one) => [
    el("strong", columnName(one)),
    one.change && el("span.reasons", prose(one.change)),
    el(
      "span.meter",
      one.distance.toFixed(2),
      bar([one.drifted ? "against" : "for", 0, one.distance]),
    ),
  ];
  const headings = ["Column", "What changed", "Distance, from 0 to 1"];
  const kept = (_, at) => at !== 1 || columns[0].drifted;
  const rows = columns.map((one) => cells(one).filter(kept));
  return el("div.cards", table(name, headings.filter(kept), rows));
}

export function driftVerdict({ drifted, columns, n_rows: rows }) {
  if (rows < FEWEST_ROWS) return { tone: "plain", text: "Too few rows to tell drift" };
  if (!drifted) return { tone: "good", text: "No column has drifted" };
  const n = countColumns(columns.filter((one) => one.drifted));
  const text = n ? `${count(n, "column")} ${n > 1 ? "have" : "has"}` : "The model's score has";
  return { tone: "bad", text: `${text} drifted` };
}

/** The columns that have drifted. The others are folded away. */
export function driftReport(drift, whose) {
  const [moved, steady] = [true, false].map((has) =>
    drift.columns.filter((one) => one.drifted === has),
  );
  return [
    el("p", el("strong", badge(driftVerdict(drift)))),
    moved.length > 0 && [
      el(
        "p.note",
        "These rows are unlike those of training. First look for a fault at their source.",
      ),
      driftTable(`Drifted columns of ${whose}`, moved),
    ],
    steady.length > 0 &&
      drift.n_rows >= FEWEST_ROWS &&
      el(
        "details",
        el("summary", `Columns that are as in training (${whole(countColumns(steady))})`),
        driftTable(`Steady columns of ${whose}`, steady),
      ),
  ];
}

export function trafficDrift(name) {
  const [about, report] = [el("p.note"), el("div.stack")];

  async function show() {
    const drift = await get(`${pathOf("models", name)}/drift`);
    const { n_rows: n, version, last_at: last } = drift;
    put(
      about,
      n
        ? `Version ${version} has lately answered ${count(n, "row")}, the last on ${moment(last)}.`
        : `Version ${version} has answered no rows lately.`,
      " A scored file has a report of its own.",
    );
    put(report, n > 0 && driftReport(drift, "the traffic"));
  }

  const refresh = () => fill(report, show);
  refresh();
  const header = el("div.heading", about, action("Look again", show));
  return { node: el("div.card.stack", header, report), refresh };
}
