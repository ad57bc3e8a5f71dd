// A dataset's page: what it holds, its audit, and what was made from it.

import { action } from "../actions.js";
import { goTo } from "../address.js";
import { get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, later, put, section, table, title } from "../dom.js";
import { withOptionLabels } from "../file-options.js";
import { count, datasetName, moment, shortened, whole } from "../format.js";
import { pagedTable } from "../paging.js";
import { renaming } from "../renaming.js";
import { featureNamer, labelColumn, rowLayout, speakOf } from "../rows.js";
import { loadRules } from "../rules.js";
import { runTable } from "../runs/list.js";
import { save } from "../saving.js";
import { sweepList } from "../sweep/list.js";
import { Starter } from "../training/starter.js";
import { auditSection } from "./audit.js";
import { changes } from "./changes.js";
import { datasetFacts, labelsAndWarnings } from "./detected.js";
import { datasetTable, deleteButton } from "./list.js";

const MOST_COLUMNS = 500;
// A larger download goes straight to disk.
const MANY_CELLS = 1_000_000;

export async function show(main, id) {
  const path = pathOf("datasets", id);
  const [dataset] = await Promise.all([get(path), loadRules()]);
  speakOf(dataset);
  const [rename, renameForm] = mayWrite ? renaming(path, dataset.name) : [];
  const isHuge = dataset.n_rows * dataset.n_features > MANY_CELLS;
  const download = () => save(`${path}/rows`, { format: "csv" }, [datasetName(dataset)], isHuge);
  const about = [
    labelColumn(dataset) && `label: ${labelColumn(dataset)}`,
    `added ${moment(dataset.created_at)}`,
  ];
  const starter = new Starter(() => dataset);
  starter.show(dataset);
  const { headings, cells } = rowLayout(dataset);
  const empty = () => "None yet.";
  const warnings = dataset.warnings.map(withOptionLabels);
  const summary = el(
    "div.stack",
    datasetFacts(dataset),
    labelsAndWarnings({ ...dataset, warnings }),
    warnings.some((text) => text.includes("“")) &&
      el("p.note", "To change a reading option, upload the file again."),
    unstored(dataset),
    columns(dataset),
  );
  put(
    main,
    title(
      datasetName(dataset),
      about,
      action("Download the rows", download, { class: dataset.changes && "primary" }),
      rename,
      deleteButton(dataset, () => goTo({ page: "datasets" })),
    ),
    renameForm,
    dataset.changes &&
      section(
        "What this revision changed",
        later(() => changes(dataset), "div.card.stack"),
      ),
    dataset.changes && auditSection(dataset),
    el("section.card.beside", summary, mayWrite && starter.node),
    !dataset.changes && auditSection(dataset),
    section(
      "Rows",
      pagedTable("Rows", `${path}/rows`, "rows", {
        isGrid: true,
        headings: headings(),
        cells: (row) => cells(row),
        empty,
      }).node,
    ),
    section("Runs", runTable({ query: () => ({ dataset_id: id }), empty }).node),
    sweepList({ dataset_id: id }),
    section(
      "Revisions",
      datasetTable("Revisions", { query: () => ({ parent_id: id }), empty }).node,
    ),
  );
}

function unstored({ detected, optional_columns: optional }) {
  const { drop = [], id_column: ids, weight_column: weights, group_column: groups } = detected;
  const stored = [ids, weights, groups, ...optional.map((one) => one.name)];
  const names = drop.filter((name) => !stored.includes(name));
  const listed = shortened(names.join(", "), 200);
  return (
    names.length > 0 &&
    el("p.note", `A download lacks the columns that were not stored: ${listed}.`)
  );
}

function columns(dataset) {
  const { feature_names: names, categories, text } = dataset;
  if (!names)
    return el(
      "p.note",
      `Its ${count(dataset.n_features, "feature")} are numbers, and have no names.`,
    );
  const named = featureNamer(dataset);
  const kind = (name) => {
    if (!Object.hasOwn(categories, name)) return [text.includes(name) ? "Text" : "Number", ""];
    return [
      `${whole(categories[name].length)} categories`,
      shortened(categories[name].slice(0, 40).join(", "), 60),
    ];
  };
  const rows = names.slice(0, MOST_COLUMNS).map((name) => [named(name), ...kind(name)]);
  return [
    table("Columns", ["Column", "Kind", "Values"], rows),
    names.length > MOST_COLUMNS && el("p.note", `The first ${MOST_COLUMNS} columns are listed.`),
  ];
}
