// What guards a model against a worse version, and the form that changes it.

import { action, form } from "../actions.js";
import { linkTo } from "../address.js";
import { call, find, get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, field, fill, link, put, select, warningList } from "../dom.js";
import { METRICS, count, datasetName, shortened } from "../format.js";

const OFFERED_DATASETS = 50;
const KNOWN_ROWS = "the rows that the model already knew";

export function guardCard(name) {
  const path = `${pathOf("models", name)}/guard`;
  const [about, warnings, editor] = [el("p", { role: "status" }), el("div"), el("div")];
  const summary = el("summary", "Change the guard");
  const panel = el(
    "details",
    { ontoggle: () => panel.open && fill(editor, edit) },
    summary,
    editor,
  );
  let [guard, dataset] = [null, null];

  async function show() {
    guard = await get(path).catch((error) =>
      error.facts?.status === 404 ? null : Promise.reject(error),
    );
    dataset = guard?.dataset_id && (await find("datasets", guard.dataset_id));
    put(about, inWords(guard, dataset));
  }

  async function change(method, json) {
    put(warnings, warningList((await call(method, path, { json }))?.warnings ?? []));
    await show();
    panel.open = false;
    summary.focus();
  }

  async function edit() {
    const [{ datasets }] = await Promise.all([
      get("/v1/datasets", { limit: OFFERED_DATASETS }),
      show(),
    ]);
    if (dataset && !datasets.some(({ id }) => id === dataset.id)) datasets.push(dataset);
    put(editor, guardForm(guard, datasets, change));
  }

  const refresh = () => fill(about, show);
  refresh();
  const node = el("div.card.stack", el("h3", "The guard"), about, warnings, mayWrite && panel);
  return { node, refresh };
}

function inWords(guard, dataset) {
  if (!guard) return "The model has no guard, so all its feedback is published.";
  const metric = METRICS[guard.metric].replace(/^.[a-z]/, (start) => start.toLowerCase());
  const rows = dataset ? link(datasetName(dataset), linkTo({ dataset: dataset.id })) : KNOWN_ROWS;
  if (guard.dataset_id && !dataset)
    return "The guard's dataset has been deleted, so it can judge nothing. Give it another.";
  return [
    `It holds back a version whose ${metric} on `,
    rows,
    ` is worse by more than ${guard.max_drop}, or whose probabilities are clearly worse.`,
  ];
}

function guardForm(guard, datasets, change) {
  const offered = datasets.map((one) => [
    one.id,
    `${shortened(datasetName(one), 60)} · ${count(one.n_rows, "row")}`,
  ]);
  const rows = select([["", "The rows that it knew"], ...offered], guard?.dataset_id, {
    name: "dataset_id",
  });
  const metric = select([["", "The usual one"], ...Object.entries(METRICS)], guard?.metric, {
    name: "metric",
  });
  const drop = el("input", {
    name: "max_drop",
    type: "number",
    min: 0,
    step: "any",
    value: guard?.max_drop,
    placeholder: "The usual",
  });
  const set = () =>
    change("PUT", {
      dataset_id: rows.value || null,
      metric: metric.value || null,
      max_drop: drop.value ? Number(drop.value) : null,
    });
  const question = "Switch the guard off? All feedback is then published, whatever it does.";
  return form(
    "form.stack",
    "Guard",
    set,
    el(
      "div.fields.filters",
      field("Judge on", rows),
      field("Judge by", metric),
      field("Largest drop", drop),
    ),
    el(
      "p.note",
      "The best judge is a dataset with labels that you trust, which no version trains on.",
    ),
    el(
      "div.controls",
      el("button.primary", "Set the guard"),
      action("Use the default", () => change("PUT", {})),
      guard && action("Switch it off", () => change("DELETE"), { question }),
    ),
  );
}
