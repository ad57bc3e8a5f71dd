// A run's figures for each value of a column, on a dataset of the user's choice.

import { form } from "../../actions.js";
import { call, get } from "../../api.js";
import { bar } from "../../bars.js";
import { mayWrite } from "../../caller.js";
import { el, field, later, put, section, select, table, warningList } from "../../dom.js";
import {
  count,
  datasetName,
  figure,
  moment,
  number,
  percent,
  shortened,
  whole,
} from "../../format.js";

const [OFFERED_DATASETS, OFFERED_COLUMNS, READ_EVALUATIONS] = [50, 500, 20];
// Up to this share, rows that the run has seen cannot move the accuracy by more than a point.
const MOST_SEEN = 0.01;

const rowsOf = (evaluation) => evaluation.sampled_rows ?? evaluation.n_rows;
const isFlattered = (evaluation) => evaluation.seen_rows > MOST_SEEN * rowsOf(evaluation);
/** Of its own dataset. The releases that gave no calibration kept none. */
const hasHeldOutScores = ({ validation, params }) =>
  Boolean(validation?.calibration) && !params.validation.dataset_id;

const columnsOf = ({ feature_names: names, optional_columns: optional, text, detected }) =>
  [
    ...(names ?? []).filter((name) => !text.includes(name)).slice(0, OFFERED_COLUMNS),
    ...optional.filter(({ kind }) => kind !== "text").map(({ name }) => name),
    detected.group_column,
  ].filter((name, at, all) => name && all.indexOf(name) === at);

export function groupSection(source) {
  const node = section("Figures by a column");
  node.append(later(() => groups(source, node), "div.card.stack"));
  node.classList.add("on-screen");
  return node;
}

async function groups(source, node) {
  const { run, dataset: own, path } = source;
  const [{ evaluations }, { datasets }] = await Promise.all([
    get(`${path}/evaluations`, { limit: READ_EVALUATIONS }),
    get("/v1/datasets", { limit: OFFERED_DATASETS }),
  ]);
  const hasItsColumns = ({ id, feature_names: names }) =>
    id !== own.id && own.feature_names?.every((name) => names?.includes(name));
  const offered = [own, ...datasets.filter(hasItsColumns)].filter(
    ({ sha256 }) => hasHeldOutScores(run) || sha256 !== own.sha256,
  );
  const result = el("div.stack");
  const show = (evaluation) => {
    const dataset = evaluation && offered.find(({ id }) => id === evaluation.dataset_id);
    put(result, evaluation && described(evaluation, dataset, source));
    node.classList.toggle("on-screen", !evaluation || isFlattered(evaluation));
  };
  const latest = evaluations.find((one) => one.groups && !isFlattered(one));
  show(latest);
  node.hidden = !(latest || (mayWrite && columnsOf(own).length));
  if (!mayWrite) return result;
  if (!offered.length)
    return [
      el("p.note.on-screen", "Upload rows that the run has not seen, to compare groups of them."),
      result,
    ];

  const nameOf = (one) =>
    `${datasetName(one)} · ${one === own ? "held out" : moment(one.created_at)}`;
  const rows = select(
    offered.map((one) => [one.id, nameOf(one)]),
    latest?.dataset_id ?? run.params.validation?.dataset_id,
    { name: "dataset_id" },
  );
  const column = select([], "", { name: "by" });
  const offerColumns = (chosen) => {
    const names = columnsOf(offered[rows.selectedIndex]);
    put(column, [...select(names.map((name) => [name, source.featureName(name)])).options]);
    column.selectedIndex = Math.max(0, names.indexOf(chosen));
  };
  offerColumns(latest?.by);
  rows.addEventListener("change", () => offerColumns(column.value));
  const measure = async () => {
    const json = { dataset_id: rows.value, by: column.value };
    show(await call("POST", `${path}/evaluate`, { json }));
  };
  const controls = [field("Rows of", rows), field("By", column), el("button", "Measure")];
  return [
    form("form.on-screen", "Figures by a column", measure, el("div.controls", controls)),
    result,
  ];
}

function described(evaluation, dataset, source) {
  const { groups, by, is_held_out: isHeldOut, warnings = [] } = evaluation;
  const rows = count(rowsOf(evaluation), isHeldOut ? "held-out row" : "row");
  const [positive] = source.sideNames;
  const columns = [
    [`Share of ${positive}`, "share_positive", percent],
    ["Flagged", "share_flagged", percent],
    ["Recall", "recall", percent],
    ["False alarms", "false_positive_rate", percent],
    ["ROC AUC", "roc_auc", (value) => figure("roc_auc", value)],
    ["Cost", "cost", (value) => number(value, 3)],
  ].filter(([, name]) => groups.some((group) => group[name] !== null));
  const least = Math.min(...groups.map((group) => group.accuracy_interval[0]));
  const share = (value) => (value - least) / (1 - least || 1);
  const cells = (group) => [
    el("strong", shortened(String(group.value ?? "(missing)"), 60)),
    whole(group.n_rows),
    percent(group.accuracy),
    el(
      "span.interval",
      bar(["spread", ...group.accuracy_interval.map(share)], ["mean", share(group.accuracy)]),
      group.accuracy_interval.map(percent).join(" to "),
    ),
    ...columns.map(([, name, shown]) => shown(group[name])),
  ];
  const name = source.featureName(by);
  const headings = [name, "Rows", "Accuracy", "95% interval", ...columns.map(([text]) => text)];
  return [
    el("h3", `By ${name}, on ${rows}${dataset ? ` of ${datasetName(dataset)}` : ""}`),
    warningList(warnings),
    isFlattered(evaluation) && el("p.note", "The printed report leaves these figures out."),
    table("Groups", headings, groups.map(cells)),
  ];
}
