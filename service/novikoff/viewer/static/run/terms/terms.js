// The model as pictures: its terms by importance, and the shape of each.

import { bar } from "../../bars.js";
import { button, el, put, table } from "../../dom.js";
import { count, number, shortened, whole } from "../../format.js";
import { curve } from "./curve.js";
import { categories, date, words } from "./levels.js";
import { pair } from "./pair.js";

// Each takes a term and { names, sides, reach }, and gives its `node` and a function `mark`. That
// takes a row's cells in the term's columns, or nothing.
const PICTURES = { line: curve, curve, categories, date, text: words, pair };
const FIRST_SHOWN = 10;

/** Give the pictures' `node`, and `mark`, which takes a function from a column to a row's cell. */
export async function termPictures(source) {
  const { terms, classifiers, n_rows: rows, is_sample: isSample } = await source.terms();
  if (!terms.length) return { node: el("p.empty", "No column has any effect."), mark() {} };
  const namesOf = (term) => term.columns.map(source.featureName);
  // On a scale of its own, a term that adds next to nothing would look as strong as any. On that
  // of the strongest, all others might look flat.
  const reach = Math.max(2 * terms.slice(0, 3).at(-1).importance, terms[0].importance / 4);
  const shared = { sides: source.sideNames, reach };
  const [grid, shown] = [el("div.terms"), []];
  let cellOf = null;

  const mark = () => shown.forEach((one, at) => one.mark(cellOf && terms[at].columns.map(cellOf)));

  function showUpTo(end) {
    for (const term of terms.slice(shown.length, end)) {
      shown.push(PICTURES[term.kind](term, { ...shared, names: namesOf(term) }));
      Object.assign(grid.appendChild(shown.at(-1).node), { tabIndex: -1 });
    }
    more.hidden = shown.length === terms.length;
    const left = classifiers[0].n_terms - shown.length;
    put(rest, left > 0 && `Not drawn: ${count(left, "term")} of less importance.`);
    mark();
  }

  function open(at, end = at + 1) {
    showUpTo(end);
    shown[at].node.focus();
  }

  const row = (term, at) => {
    const name = namesOf(term).join(" × ");
    return [
      button(shortened(name, 60), () => open(at), { class: "link", title: name }),
      number(term.importance, 2),
      bar(["for", 0, term.importance / terms[0].importance]),
    ];
  };
  const rest = el("p.note");
  const more = button(`Show all ${whole(terms.length)}`, () => open(shown.length, terms.length));
  grid.append(
    el(
      "figure.importance",
      el("h3", "Columns by importance"),
      table("Columns by importance", ["Column", "Effect", ""], terms.map(row)),
    ),
  );
  showUpTo(FIRST_SHOWN);
  // A report has every term, and no row that was tried.
  addEventListener("beforeprint", () => {
    if (grid.isConnected) showUpTo(terms.length);
    for (const one of shown) one.mark(null);
  });
  addEventListener("afterprint", mark);
  const [positive, negative] = shared.sides;
  const about = el(
    "p.note",
    `A row's score is the sum of what its cells add. Above 0 speaks for ${positive}, and below 0 for ${negative}. `,
    `A column's effect is the mean size of what it adds, on ${isSample ? "a sample of " : ""}${count(rows, "training row")}. Grey bars show where those lie.`,
    terms.some((term) => term.is_estimate) && " With a kernel, they are estimates.",
  );
  return {
    node: el("div.stack", about, grid, el("div.controls", more, rest)),
    mark(given) {
      cellOf = given;
      mark();
    },
  };
}
