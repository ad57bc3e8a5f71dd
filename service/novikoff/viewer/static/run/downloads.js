// Saves the trace and the model.

import { action } from "../actions.js";
import { get } from "../api.js";
import { el, later, put } from "../dom.js";
import { runName, whole } from "../format.js";
import { save } from "../saving.js";

const TRACES = { csv: "CSV", ndjson: "NDJSON", parquet: "Parquet" };
const HUGE_CELLS = 10_000_000;

export function downloads({ run, dataset, path, own, canPredict }, timeline) {
  const extent = el("p.note");
  const name = [runName(run), run.name?.trim() && run.id.slice(-6)];
  const saveTrace = (format) => {
    const { from, to } = timeline;
    const query = { ...own, format, from_step: from, to_step: to };
    return save(
      `${path}/trace`,
      query,
      [...name, own.classifier, `steps ${from} to ${to}`],
      (to - from) * dataset.n_features > HUGE_CELLS,
    );
  };
  const saveModel = (format) => save(`${path}/export`, { format }, [...name, "model"]);
  const group = (title, about, formats, saveAs) => {
    const buttons = Object.entries(formats).map(([format, text]) =>
      action(text, () => saveAs(format), { "aria-label": `${title} as ${text}` }),
    );
    return el("div.stack", el("div", el("h3", title), about), el("div.controls", buttons));
  };
  const describe = () => {
    const steps = `Steps ${whole(timeline.from)} to ${whole(timeline.to)}`;
    const part = `, as in the charts. For all ${whole(timeline.total)}, first press All steps.`;
    put(extent, steps, timeline.isZoomed ? part : ", which is all of them.");
  };
  timeline.addEventListener("range", describe);
  describe();
  async function model() {
    const { formats } = await get(`${path}/export/formats`);
    const why = " ONNX needs a server with the extra onnx, and a run without text.";
    const about = el(
      "p.note",
      "The run's predictor, with its preprocessing.",
      !formats.includes("onnx") && why,
    );
    const offered = Object.fromEntries(formats.map((format) => [format, format.toUpperCase()]));
    return group("Model", about, offered, saveModel);
  }
  return el(
    "section.stack.on-screen",
    el("h2", "Downloads"),
    el("div.card.pair", group("Trace", extent, TRACES, saveTrace), canPredict && later(model)),
  );
}
