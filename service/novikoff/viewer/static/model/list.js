// The list of named models.

import { linkTo } from "../address.js";
import { mayWrite } from "../caller.js";
import { later, link, put, title } from "../dom.js";
import { moment } from "../format.js";
import { pagedTable } from "../paging.js";
import { publishAnyForm } from "./publishing.js";
import { runLinks } from "./versions.js";

export function show(main) {
  const runs = runLinks();
  const list = pagedTable("Models", "/v1/models", "models", {
    limit: 20,
    prepare: (page) => runs.load(page.models),
    empty: () => "No models yet.",
    headings: ["Model", "Version", "Run", "Held out", "Since"],
    cells: (one) => [
      link(one.name, linkTo({ model: one.name })),
      one.version,
      ...runs.cells(one),
      moment(one.created_at),
    ],
  });
  const about = "A model is a name that points at a run, so that callers need not know the run.";
  put(main, title("Models", [about]), list.node, mayWrite && later(publishAnyForm, "section.card"));
}
