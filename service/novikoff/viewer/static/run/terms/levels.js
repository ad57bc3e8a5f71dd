// Terms that are drawn as bars: categories, the parts of a date, and the words of a text.

import { signedTable } from "../../bars.js";
import { el } from "../../dom.js";
import { shortened, signed, whole } from "../../format.js";

export const OTHER = "(other)";
const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d))?/;

export const levelName = (at) => (at === null ? "(missing)" : String(at));

/** The place among `levels` of a row's category, which a prediction takes in any case. */
export function placeOf(levels, cell) {
  if (cell === null || levels.includes(cell)) return levels.indexOf(cell);
  const folded = (text) => levelName(text).trim().toLowerCase();
  const place = levels.findIndex((level) => folded(level) === folded(cell));
  return place < 0 ? levels.indexOf(OTHER) : place;
}

/** `isAt(point, cell)` says whether a row with that cell is at the point. */
function bars(points, { names: [name], reach }, { unit, isAt, caption }) {
  const label = ({ at, part, n_categories: many }) =>
    many ? `(${whole(many)} more)` : part === "hour" ? `Hour ${at}` : levelName(at);
  const rows = points.map((point) => ({
    cells: [
      el("span.level", { title: label(point) }, shortened(label(point), 200)),
      whole(point.n_rows),
      signed(point.contribution, 2),
    ],
    size: point.contribution,
  }));
  const frame = signedTable(name, [unit, "Rows", "Adds"], rows, reach);
  function mark(cells) {
    const lines = [...frame.querySelector("tbody").rows];
    lines.forEach(
      (line, at) => (line.ariaCurrent = cells && isAt(points[at], cells[0]) ? true : null),
    );
    const first = lines.find((line) => line.ariaCurrent);
    if (first) frame.scrollTop = first.offsetTop - frame.clientHeight / 2;
  }
  return { node: el("figure.term", el("h3", name), frame, el("p.note", caption)), mark };
}

export function categories({ points }, about) {
  const levels = points.map((point) => point.at);
  const isAt = (point, cell) => point === points[placeOf(levels, cell)];
  return bars(points, about, { unit: "Category", isAt });
}

export function words({ points }, about) {
  const spaced = (text) =>
    ` ${text
      ?.toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(" ")} `;
  const sorted = points.toSorted((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution));
  return bars(sorted, about, {
    unit: "Word",
    isAt: ({ at }, cell) => spaced(cell).includes(spaced(at)),
    caption: "The words that count most, each with what it adds to a text that has it.",
  });
}

export function date({ points }, about) {
  const parts = [...new Set(points.map(({ part }) => part).filter(Boolean))];
  const sizeOf = ({ part }) =>
    Math.max(...points.filter((one) => one.part === part).map((one) => Math.abs(one.contribution)));
  const strongestFirst = points.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  function isAt({ at, part }, cell) {
    const [, day, hour = 0] = ISO_DATE.exec(cell) ?? [];
    if (!day || !part) return cell === null && !part;
    if (part === "hour") return Number(at) === Number(hour);
    return at === new Date(day).toLocaleString("en-US", { [part]: "long", timeZone: "UTC" });
  }
  const listed = new Intl.ListFormat("en").format(parts);
  return bars(strongestFirst, about, {
    unit: "When",
    isAt,
    caption: parts.length > 1 && `A date adds the sum of its ${listed}.`,
  });
}
