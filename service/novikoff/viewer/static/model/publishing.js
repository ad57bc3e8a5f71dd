// Points a model's name at a run.

import { action, form } from "../actions.js";
import { goTo } from "../address.js";
import { call, get, pathOf } from "../api.js";
import { el, field, put, select } from "../dom.js";
import { moment, percent, runName } from "../format.js";

const OFFERED_RUNS = 50;

async function publish(name, runId, force = false) {
  await call("PUT", pathOf("models", name), { json: { run_id: runId, force } });
  goTo({ model: name });
}

/** `name` and `run` are controls or fixed values, as { value }. */
function publishing(name, run, ...content) {
  const override = el("div");
  async function submit() {
    const chosen = [name.value.trim(), run.value];
    put(override);
    await publish(...chosen).catch((error) => {
      if (error.facts?.status === 409 && error.message.includes("force"))
        put(
          override,
          action("Publish anyway", () => publish(...chosen, true)),
        );
      throw error;
    });
  }
  const controls = el("div.controls", content, el("button.primary", "Publish"));
  return form(
    "form.stack",
    "Publish",
    submit,
    el("h3", "Serve a run under a name"),
    controls,
    override,
  );
}

const nameInput = () =>
  el("input", { name: "name", required: true, pattern: ".*\\S.*", autocomplete: "off" });

export function publishForm(run) {
  const name = nameInput();
  return publishing(name, { value: run.id }, field("Model name", name));
}

/** Offers the latest runs. Without a `model`, it asks for the name too. */
export async function publishAnyForm(model) {
  const { runs } = await get("/v1/runs", { status: "succeeded", limit: OFFERED_RUNS });
  if (!runs.length) return el("p.note", "Once a run has succeeded, you can publish it here.");
  const about = (run) => [
    runName(run),
    run.validation && `${percent(run.validation.accuracy)} held out`,
    moment(run.created_at),
  ];
  const run = select(
    runs.map((one) => [one.id, about(one).filter(Boolean).join(" · ")]),
    "",
    { name: "run_id" },
  );
  const name = model ? { value: model } : nameInput();
  return publishing(name, run, field("Run", run), !model && field("Model name", name));
}
