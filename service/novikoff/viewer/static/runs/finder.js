// Searches, filters and sorts the runs, and picks two to compare. The address keeps all of it.

import { address, linkTo } from "../address.js";
import { el, field, link, put, select } from "../dom.js";
import { METRICS, count, heading, runName } from "../format.js";
import { runTable } from "./list.js";

const STATUSES = ["queued", "running", "succeeded", "failed", "cancelled"];
const VERDICTS = new Map([
  ["converged", ["Converged", { converged: true }]],
  ["unconverged", ["Not converged", { converged: false }]],
  ["separable", ["Separable", { separable: true }]],
  ["inseparable", ["Not separable", { separable: false }]],
]);
const SORTS = [
  ["", "Newest"],
  ["created_at", "Oldest"],
  ...Object.entries(METRICS).map(([name, text]) => [
    name === "log_loss" ? name : `-${name}`,
    `${text}, held out`,
  ]),
  ["-training_accuracy", "Training accuracy"],
];

export function runFinder() {
  const choice = (name, options) => select(options, address.get(name));
  const any = ["", "Any"];
  const q = el("input", { type: "search", name: "q", value: address.get("q") });
  const tags = el("input", {
    name: "tag",
    value: address.getAll("tag").join(", "),
    placeholder: "key:value, …",
  });
  const status = choice("status", [any, ...STATUSES.map((name) => [name, heading(name)])]);
  const verdict = choice("verdict", [any, ...[...VERDICTS].map(([name, [text]]) => [name, text])]);
  const sort = choice("sort", SORTS);
  const filters = () => ({
    q: q.value.trim() || null,
    tag: tags.value
      .split(",")
      .map((tag) => tag.trim())
      .filter(Boolean),
    status: status.value || null,
    sort: sort.value || null,
  });
  const isFiltered = () => [q, tags, status, verdict].some((control) => control.value);

  function apply() {
    address.set({ ...filters(), verdict: verdict.value || null });
    list.restart();
  }

  const [total, comparison] = [el("span", { role: "status" }), el("span")];
  const picker = comparisonPicker(comparison);
  const list = runTable({
    tick: picker,
    query: () => ({ ...filters(), ...VERDICTS.get(verdict.value)?.[1], total: true }),
    prepare: (page) => put(total, count(page.total, "run")),
    empty: () => (isFiltered() ? "No run matches these filters." : "No runs yet."),
  });
  // Half a tag is no tag, so those count once they are entered.
  q.addEventListener("input", apply);
  for (const control of [tags, status, verdict, sort]) control.addEventListener("change", apply);
  const controls = { Search: q, Tags: tags, Status: status, Verdict: verdict, "Sort by": sort };
  return el(
    "section.stack",
    el("header.heading", el("h2", "Runs"), el("p.note", total, " · ", comparison)),
    el(
      "div.fields.filters",
      { role: "search" },
      Object.entries(controls).map((pair) => field(...pair)),
    ),
    list.node,
  );
}

/** Give a function from a run to its box. `node` offers to compare the last two that were ticked. */
function comparisonPicker(node) {
  let picked = address.getAll("pick").slice(-2);

  function show() {
    const [compare, other] = picked;
    put(
      node,
      other
        ? link("Compare the two", linkTo({ compare, with: other }))
        : "Pick two to compare them",
    );
    for (const box of document.querySelectorAll(".runs [type=checkbox]"))
      box.checked = picked.includes(box.value);
  }

  function onchange({ target: { checked, value } }) {
    picked = checked ? [...picked, value].slice(-2) : picked.filter((id) => id !== value);
    address.set({ pick: picked });
    show();
  }

  show();
  return (run) => {
    const box = el("input", {
      type: "checkbox",
      value: run.id,
      "aria-label": `Pick ${runName(run)}`,
      onchange,
    });
    return Object.assign(box, { checked: picked.includes(run.id) });
  };
}
