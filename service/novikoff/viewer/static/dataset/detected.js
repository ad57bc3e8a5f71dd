// What the server made of a file.

import { el, facts, warningList } from "../dom.js";
import { count, whole } from "../format.js";

const SHOWN_LABELS = 8;
const DELIMITERS = {
  ",": "Comma",
  ";": "Semicolon",
  "\t": "Tab",
  tab: "Tab",
  whitespace: "Spaces",
};

export function datasetFacts(dataset) {
  const { detected } = dataset;
  const categories = Object.keys(dataset.categories).length;
  return facts([
    ["Rows", whole(dataset.n_rows)],
    ["Features", whole(dataset.n_features)],
    categories && ["Categorical", whole(categories)],
    detected.format && ["Format", detected.format.toUpperCase()],
    detected.delimiter && ["Delimiter", DELIMITERS[detected.delimiter] ?? detected.delimiter],
    "header" in detected && ["Header", detected.header ? "Yes" : "No"],
    detected.group_column && ["Groups", detected.group_column],
    detected.missing_cells && ["Missing cells", whole(detected.missing_cells)],
  ]);
}

export function labelsAndWarnings({ labels, warnings }) {
  const chip = (one) =>
    el("li", el("strong", String(one.label)), el("span.note", count(one.count, "row")));
  const more = labels.length - SHOWN_LABELS;
  return [
    el(
      "ul.chips",
      { "aria-label": "Labels" },
      labels.slice(0, SHOWN_LABELS).map(chip),
      more > 0 && el("li", `${whole(more)} more`),
    ),
    warningList(warnings),
  ];
}
