// A pair of columns, as a heat map. It is a table, so that its figures can be read out too.

import { el } from "../../dom.js";
import { count, number, shortened, signed } from "../../format.js";
import { COLOURS, key } from "../../plot/figure.js";
import { levelName, placeOf } from "./levels.js";

// Past this many columns, a cell has no room for its figure.
const NUMBERED_COLUMNS = 5;

const nameOf = (level) => (typeof level === "number" ? number(level) : levelName(level));

function nearest(levels, cell) {
  if (typeof cell !== "number") return placeOf(levels, cell);
  const distances = levels.map((at) => (typeof at === "number" ? Math.abs(at - cell) : Infinity));
  return distances.indexOf(Math.min(...distances));
}

export function pair({ points }, { names, sides, reach }) {
  const levels = [0, 1].map((axis) => [...new Set(points.map(({ at }) => at[axis]))]);
  // The longer axis runs down, where there is room for its names.
  const [down, across] = levels[0].length < levels[1].length ? [1, 0] : [0, 1];
  const sizes = points.filter((one) => one.n_rows).map((one) => Math.abs(one.contribution));
  const largest = Math.max(reach / 2, ...sizes);
  const isNumbered = levels[across].length <= NUMBERED_COLUMNS;

  const cellOf = ({ at, contribution, n_rows: rows }) => {
    const title = `${at.map(nameOf).join(", ")}: ${signed(contribution)}, ${count(rows, "row")}`;
    const text = el(isNumbered ? "span" : "span.unseen", signed(contribution, 2, 2));
    const node = el(rows ? "td" : "td.rowless", { title }, text);
    const strength = 70 * Math.min(1, Math.abs(contribution) / largest);
    const colour = COLOURS[contribution < 0 ? 1 : 0];
    node.style.backgroundColor = `color-mix(in srgb, ${colour} ${strength}%, white)`;
    return node;
  };
  const cells = points.map(cellOf);
  // The API lists the grid by its first column, and within that by its second.
  const cellAt = (places) => cells[places[0] * levels[1].length + places[1]];
  const header = (level, scope) =>
    el("th", { scope, title: nameOf(level) }, el("span", shortened(nameOf(level), 16)));
  const rows = levels[down].map((level, row) =>
    el(
      "tr",
      header(level, "row"),
      levels[across].map((_, column) => cellAt(down ? [column, row] : [row, column])),
    ),
  );
  const head = el(
    "tr",
    el("td"),
    levels[across].map((level) => header(level, "col")),
  );
  const title = names.join(" × ");
  const node = el(
    "figure.term",
    el("h3", title),
    el(
      isNumbered ? "div.heat" : "div.heat.narrow",
      { tabindex: 0, role: "region", "aria-label": title },
      el("table", el("thead", head), el("tbody", rows)),
    ),
    el(
      "ul.legend",
      key(`${signed(largest, 2)} for ${sides[0]}`, COLOURS[0], { glyph: "■" }),
      key(`${signed(-largest, 2)} for ${sides[1]}`, COLOURS[1], { glyph: "■" }),
    ),
    el(
      "p.note",
      `${names[down]} runs down, and ${names[across]} across. This adds to their own effects.`,
      points.some((one) => !one.n_rows) && " No row is near a hatched cell.",
    ),
  );

  function mark(given) {
    const places = given?.map((cell, axis) => nearest(levels[axis], cell));
    const marked = places?.every((place) => place >= 0) && cellAt(places);
    for (const cell of cells) cell.ariaCurrent = cell === marked || null;
  }

  return { node, mark };
}
