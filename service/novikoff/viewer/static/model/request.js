// A request that calls a model, to copy.

import { stringify, url } from "../api.js";
import { button, el, put } from "../dom.js";
import { storedKey } from "../key.js";
import { isHeaderless, readRows } from "../rows.js";
import { asRequest } from "./trying.js";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export async function sampleRequest(path, run, dataset) {
  const [row] = await readRows(dataset, [0]);
  const cells = isHeaderless(dataset) ? row.features : asRequest(dataset, row, run.params.use);
  const lines = [
    `curl ${quoted(new URL(url(path), location).href)}`,
    storedKey() && '-H "Authorization: Bearer $NOVIKOFF_API_KEY"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(stringify({ features: [cells] }))}`,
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
