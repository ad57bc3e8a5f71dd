// Saves the trace and the model.

import { send, url } from "../api.js";
import { button, el, failure, loading, put } from "../dom.js";
import { whole } from "../format.js";
import { storedKey } from "../key.js";

const TRACES = { csv: "CSV", ndjson: "NDJSON", parquet: "Parquet" };
const MODELS = { json: "JSON", onnx: "ONNX" };
const KEEP_MS = 60_000;

export function downloads(source, timeline) {
  const [status, extent] = [el("div"), el("p.note")];

  async function save(path, query, thing) {
    const download = `${source.run.id}-${thing}.${query.format}`;
    // A plain link streams to disk, but cannot carry a key or show why a format was refused.
    if (!storedKey() && ["csv", "ndjson"].includes(query.format)) {
      return el("a", { href: url(path, query), download }).click();
    }
    put(status, loading(`Fetching the ${thing}…`));
    try {
      const href = URL.createObjectURL(await (await send("GET", path, { query })).blob());
      el("a", { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
      put(status);
    } catch (error) {
      put(status, failure(error));
    }
  }

  const saveTrace = (format) =>
    save(
      `${source.path}/trace`,
      { ...source.own, format, from_step: timeline.from, to_step: timeline.to },
      "trace",
    );
  const saveModel = (format) => save(`${source.path}/export`, { format }, "model");
  const group = (title, about, formats, saveAs) => {
    const buttons = Object.entries(formats).map(([format, text]) =>
      button(text, () => saveAs(format), { "aria-label": `${title} as ${text}` }),
    );
    return el("div.stack", el("div", el("h3", title), about), el("div.controls", buttons));
  };
  const describe = () =>
    put(
      extent,
      `Steps ${whole(timeline.from)} to ${whole(timeline.to)}, as in the charts, with none left out.`,
    );
  timeline.addEventListener("range", describe);
  describe();
  return el(
    "section.stack",
    el("h2", "Downloads"),
    el(
      "div.card.pair",
      group("Trace", extent, TRACES, saveTrace),
      source.run.status !== "failed" &&
        group(
          "Model",
          el("p.note", "The run's predictor, with its preprocessing."),
          MODELS,
          saveModel,
        ),
    ),
    status,
  );
}
