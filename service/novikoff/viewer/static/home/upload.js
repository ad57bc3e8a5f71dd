// Turns a file or an example into a dataset, and reads the file again when an option changes.

import { call } from "../api.js";
import { el, failure, latestOnly, loading, put } from "../dom.js";
import { loadRules } from "../rules.js";
import { describe, labelField, readingForm } from "./detected.js";
import { EXAMPLES } from "./examples.js";
import { trainingForm } from "./training.js";

export function uploader() {
  const draft = el("div.draft", { hidden: true, tabindex: -1 });
  let wanted = null;
  let dataset = null;

  const read = latestOnly(async () => {
    const { file, example, options, entered = {} } = wanted;
    const focused = draft.contains(document.activeElement) && document.activeElement.name;
    draft.hidden = false;
    put(draft, loading(`Reading ${(file ?? example).name}…`));
    const reread = (changed) => choose({ file, options: changed, entered });
    await discard();
    try {
      await loadRules();
      dataset = await (file ? addFile(file, options) : addExample(example));
      const about = await describe(dataset, file && labelField(options, dataset));
      const form = trainingForm(dataset, example?.suggested, entered, () => (dataset = null));
      put(draft, file ? readingForm(about, options, reread) : el("div.stack", about), form);
    } catch (error) {
      const likely = error.facts?.likely_columns;
      const about = [failure(error), file && labelField(options, null, likely)];
      put(draft, file ? readingForm(about, options, reread, !likely?.length) : about);
    }
    ((focused && draft.querySelector(`[name="${focused}"]`)) || draft).focus();
  });

  // Only a dataset that this page added and never trained on; if that fails, it merely stays.
  async function discard() {
    const unused = dataset;
    dataset = null;
    if (unused) await call("DELETE", `/v1/datasets/${unused.id}`).catch(() => null);
  }

  function choose(choice) {
    wanted = choice;
    read();
  }

  const exampleButton = (example) =>
    el(
      "button.example",
      { type: "button", onclick: () => choose({ example }) },
      el("strong", example.name),
      el("span.note", example.about),
    );
  return el(
    "section.card",
    { "aria-label": "Train" },
    el(
      "div.sources",
      dropZone((file) => choose({ file, options: {} })),
      el("div.examples", { role: "group", "aria-label": "Examples" }, EXAMPLES.map(exampleButton)),
    ),
    draft,
  );
}

function addFile(file, query) {
  const body = new FormData();
  body.append("file", file);
  return call("POST", "/v1/datasets", { body, query });
}

function addExample({ name, features, labels }) {
  return call("POST", "/v1/datasets", { json: { name, features, labels } });
}

function dropZone(take) {
  const onchange = () => {
    if (input.files.length) take(input.files[0]);
    input.value = "";
  };
  const input = el("input.unseen", { type: "file", onchange });
  const zone = el(
    "label.drop",
    input,
    el("strong", "Drop a file here, or ", el("span.link", "choose one")),
    el("span.note", "CSV, Excel, JSON, ARFF, LIBSVM, NumPy or Parquet"),
  );
  // The whole page takes the drop: a near miss would otherwise open the file in the tab.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop" && event.dataTransfer.files.length) take(event.dataTransfer.files[0]);
    });
  }
  return zone;
}
