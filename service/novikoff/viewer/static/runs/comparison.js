// What differs between two runs.

import { address, linkTo } from "../address.js";
import { get, pathOf } from "../api.js";
import { el, link, put, section, table, title, warningList } from "../dom.js";
import { METRICS, datasetName, heading, number, runName, setting } from "../format.js";
import { featureNamer } from "../rows.js";

export async function show(main, id) {
  const otherId = address.get("with");
  const found = await get(`${pathOf("runs", id)}/compare`, { with: otherId });
  const runs = await Promise.all([id, otherId].map((one) => get(pathOf("runs", one))));
  const datasets = await Promise.all(runs.map((run) => get(pathOf("datasets", run.dataset_id))));
  const named = featureNamer(datasets[0]);
  const names = runs.map((run, at) => `${"AB"[at]}: ${runName(run)}`);
  const part = (name, headings, rows) =>
    section(
      name,
      rows.length
        ? el("div.wrapping", table(name, [...headings, ...names], rows))
        : el("p.empty", "No differences."),
    );
  const datasetLink = (one) => link(datasetName(one), linkTo({ dataset: one.id }));
  const difference = ({ name, value, other }) =>
    name === "dataset_id"
      ? ["Dataset", ...datasets.map(datasetLink)]
      : [
          name in METRICS ? `${METRICS[name]}, held out` : heading(name),
          setting(value),
          setting(other),
        ];
  const weight = (one) => [
    String(one.positive_label),
    one.feature === null ? "bias" : named(one.feature),
    number(one.value),
    number(one.other),
  ];
  put(
    main,
    title(
      "Two runs compared",
      runs.map((run, at) => link(names[at], linkTo({ run: run.id }))),
    ),
    warningList(found.warnings),
    part("Parameters", ["Parameter"], found.params.map(difference)),
    part("Figures", ["Figure"], found.figures.map(difference)),
    (found.weights.length > 0 || !found.warnings.length) &&
      part(
        "The weights that differ most",
        ["Positive label", "Feature"],
        found.weights.map(weight),
      ),
  );
}
