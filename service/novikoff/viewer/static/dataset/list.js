// The list of datasets, which shows the ones that nothing was trained on.

import { action } from "../actions.js";
import { address, linkTo } from "../address.js";
import { Problem, call, get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, field, link, put, select, title } from "../dom.js";
import { count, datasetName, moment, whole } from "../format.js";
import { pagedTable } from "../paging.js";
import { forgetChoices } from "./choices.js";

const SORTS = [
  ["", "Newest"],
  ["created_at", "Oldest"],
  ["name", "Name"],
  ["-n_rows", "Most rows"],
  ["n_rows", "Fewest rows"],
];

export function show(main) {
  const about = [
    "Every file that was uploaded, and every revision",
    mayWrite && link("Upload one", "./"),
  ];
  const filters = () => ({ q: q.value.trim() || null, sort: sort.value || null });

  function apply() {
    address.set(filters());
    list.restart();
  }

  const q = el("input", { type: "search", name: "q", value: address.get("q"), oninput: apply });
  const sort = select(SORTS, address.get("sort"), { onchange: apply });
  const total = el("p.note", { role: "status" });
  const list = datasetTable("Datasets", {
    query: () => ({ ...filters(), total: true }),
    prepare: (page) => put(total, count(page.total, "dataset")),
    empty: () => (filters().q ? "No dataset matches this search." : "No datasets yet."),
  });
  const search = el("div.controls", { role: "search" }, field("Search", q), field("Sort by", sort));
  put(main, title("Datasets", about), el("div.stack", el("div.heading", search, total), list.node));
}

export function deleteButton(dataset, then) {
  async function remove() {
    const { runs } = await get("/v1/runs", { dataset_id: dataset.id, limit: 1 });
    if (runs.length) throw new Problem("It has runs. First delete those, each from its own page.");
    await call("DELETE", pathOf("datasets", dataset.id));
    forgetChoices(dataset.id);
    await then();
  }
  const question = `Delete ${datasetName(dataset)}, with its audits? This cannot be undone.`;
  return mayWrite && action("Delete", remove, { question });
}

/** The options are those of `pagedTable`. */
export function datasetTable(name, { prepare, ...options }) {
  const runs = new Map();
  const countRuns = async ({ id }) =>
    runs.set(id, (await get("/v1/runs", { dataset_id: id, limit: 1, total: true })).total);
  const list = pagedTable(name, "/v1/datasets", "datasets", {
    ...options,
    prepare: (page) => Promise.all([prepare?.(page), ...page.datasets.map(countRuns)]),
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
  return list;
}
