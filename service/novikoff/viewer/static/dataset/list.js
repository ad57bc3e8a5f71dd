// The list of datasets, which shows the ones that nothing was trained on.

import { action } from "../actions.js";
import { linkTo } from "../address.js";
import { Problem, call, get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { link, put, title } from "../dom.js";
import { datasetName, moment, whole } from "../format.js";
import { pagedTable } from "../paging.js";

export function show(main) {
  const about = [
    "Every file that was uploaded, and every revision",
    mayWrite && link("Upload one", "./"),
  ];
  put(main, title("Datasets", about), datasetTable("Datasets", {}, "No datasets yet."));
}

export function deleteButton(dataset, then) {
  async function remove() {
    const { runs } = await get("/v1/runs", { dataset_id: dataset.id, limit: 1 });
    if (runs.length) throw new Problem("It has runs. First delete those, each from its own page.");
    await call("DELETE", pathOf("datasets", dataset.id));
    await then();
  }
  const question = `Delete ${datasetName(dataset)}, with its audits? This cannot be undone.`;
  return mayWrite && action("Delete", remove, { question });
}

export function datasetTable(name, query, empty) {
  const runs = new Map();
  const countRuns = async ({ id }) =>
    runs.set(id, (await get("/v1/runs", { dataset_id: id, limit: 1, total: true })).total);
  const list = pagedTable(name, "/v1/datasets", "datasets", {
    query: () => query,
    prepare: (page) => Promise.all(page.datasets.map(countRuns)),
    empty: () => empty,
    headings: ["Dataset", "Rows", "Features", "Labels", "Runs", "Made by", "Added", ""],
    cells: (dataset) => [
      link(datasetName(dataset), linkTo({ dataset: dataset.id })),
      ...[dataset.n_rows, dataset.n_features, dataset.labels.length].map(whole),
      runs.get(dataset.id) ? whole(runs.get(dataset.id)) : "none",
      dataset.parent_id ? "revision" : "upload",
      moment(dataset.created_at),
      !runs.get(dataset.id) && deleteButton(dataset, list.refresh),
    ],
  });
  return list.node;
}
