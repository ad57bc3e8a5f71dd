// A named model's page: what it serves, how to call it, and its past.

import { action } from "../actions.js";
import { goTo, linkTo } from "../address.js";
import { call, get, pathOf, stringify, url } from "../api.js";
import { mayWrite } from "../caller.js";
import { button, el, later, link, prose, put, title } from "../dom.js";
import { percent, runName } from "../format.js";
import { storedKey } from "../key.js";
import { readRows } from "../rows.js";
import { failedFeedback, heldFeedback } from "./feedback.js";
import { publishAnyForm } from "./publishing.js";
import { asRequest, tryingForm } from "./trying.js";
import { versionList } from "./versions.js";

export async function show(main, name) {
  const path = pathOf("models", name);
  const model = await get(path);
  const run = await get(pathOf("runs", model.run_id));
  const dataset = await get(pathOf("datasets", run.dataset_id));
  const about = [
    `Version ${model.version}`,
    link(runName(run), linkTo({ run: run.id })),
    run.validation && `${percent(run.validation.accuracy)} right on held-out rows`,
  ];
  const remove = () => call("DELETE", path).then(() => goTo({ page: "models" }));
  const question = `Delete the model ${name}? Its callers will get errors. Its runs stay.`;
  put(
    main,
    title(name, about, mayWrite && action("Delete", remove, { question })),
    el(
      "ul.warnings",
      model.warnings.map((text) => el("li", prose(text))),
    ),
    el(
      "section.card.pair",
      later(() => request(`${path}/predict`, dataset)),
      later(() => tryingForm(`${path}/predict`, run, dataset)),
    ),
    versionList(model),
    mayWrite && later(() => publishAnyForm(name), "section.card"),
    heldFeedback(model),
    failedFeedback(model),
  );
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

async function request(path, dataset) {
  const [row] = await readRows(dataset, [0]);
  const lines = [
    `curl ${quoted(new URL(url(path), location).href)}`,
    storedKey() && '-H "Authorization: Bearer $NOVIKOFF_API_KEY"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(stringify({ features: [asRequest(dataset, row)] }))}`,
  ];
  const [text, done] = [
    el("pre", { tabindex: 0 }, lines.filter(Boolean).join(" \\\n  ")),
    el("span.note", { role: "status" }),
  ];

  // Over plain HTTP to another machine, a page has no clipboard.
  async function copy() {
    getSelection().selectAllChildren(text);
    const isCopied = await navigator.clipboard?.writeText(text.textContent).then(
      () => true,
      () => false,
    );
    put(done, isCopied ? "Copied." : "It is selected. Copy it with your keyboard.");
  }

  return [el("h3", "Call it"), text, el("div.controls", button("Copy the request", copy), done)];
}
