// What differs between two runs.

import { address, linkTo } from "../address.js";
import { get, pathOf } from "../api.js";
import { el, link, prose, put, section, table, title } from "../dom.js";
import { METRICS, heading, number, runName, setting } from "../format.js";
import { featureNamer } from "../rows.js";

export async function show(main, id) {
  const otherId = address.get("with");
  const found = await get(`${pathOf("runs", id)}/compare`, { with: otherId });
  const runs = await Promise.all([id, otherId].map((one) => get(pathOf("runs", one))));
  const named = featureNamer(await get(pathOf("datasets", runs[0].dataset_id)));
  const names = runs.map((run, at) => `${"AB"[at]}: ${runName(run)}`);
  const part = (name, headings, rows) =>
    section(
      name,
      rows.length ? table(name, [...headings, ...names], rows) : el("p.empty", "No differences."),
    );
  const difference = ({ name, value, other }) => [
    METRICS[name] ?? heading(name),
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
    el(
      "ul.warnings",
      found.warnings.map((text) => el("li", prose(text))),
    ),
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
