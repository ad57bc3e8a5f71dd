// Points a model's name at a run. If that replaces a live version, it first says what changes.

import { action, form } from "../actions.js";
import { goTo } from "../address.js";
import { Problem, call, find, get, pathOf } from "../api.js";
import { button, el, field, prose, put, select, table } from "../dom.js";
import { datasetName, moment, percent, runName, shortened, whole } from "../format.js";
import { labelColumn } from "../rows.js";

const OFFERED_RUNS = 50;

/** Version 0 means that the name is new. */
export function changedElsewhere(error) {
  if (error.facts?.status !== 409 || !("version" in error.facts)) throw error;
  const { version } = error.facts;
  const news = version ? `has gone on to version ${version}` : "has been deleted";
  throw new Problem(`Meanwhile the model ${news}, so nothing was changed. Look at it again.`);
}

const canBeForced = (error) => error.message.includes("`force: true`");

async function publish(name, json) {
  await call("PUT", pathOf("models", name), { json });
  goTo({ model: name });
}

const thresholdOf = (threshold) =>
  threshold ? `A probability of ${percent(threshold.probability)}` : "The usual";

async function described(runId) {
  const run = await get(pathOf("runs", runId));
  const dataset = await get(pathOf("datasets", run.dataset_id));
  return {
    Run: runName(run),
    Trained: moment(run.created_at),
    Dataset: datasetName(dataset),
    "Label column": labelColumn(dataset) ?? "–",
    Labels: shortened(run.labels.join(", "), 80),
    Features: whole(dataset.n_features),
    Threshold: thresholdOf(run.validation?.threshold),
    "Right on held-out rows": percent(run.validation?.accuracy),
  };
}

/** `objection` is why the server would refuse the switch, if it would. */
async function replacement(model, runId, objection, cancel) {
  const { name, version } = model;
  const [now, next] = await Promise.all([model.run_id, runId].map(described));
  const json = { run_id: runId, if_version: version, force: Boolean(objection) };
  const replace = () => publish(name, json).catch(changedElsewhere);
  return el(
    "div.stack.question",
    { role: "group", "aria-label": `Replace ${name}?`, tabindex: -1 },
    el("h3", `Replace the live model ${name}?`),
    el("p", "Its callers get the new run's answers at once. You can roll back later."),
    table(
      "What changes",
      ["", `Version ${version}, now`, "The new version"],
      Object.keys(now).map((fact) => [
        fact,
        now[fact],
        now[fact] === next[fact] ? next[fact] : el("strong", next[fact]),
      ]),
    ),
    objection && el("p.error", { role: "alert" }, el("span", prose(objection))),
    el(
      "div.controls",
      action(objection ? "Replace it anyway" : "Replace it", replace, { class: "danger" }),
      button(`Keep version ${version}`, cancel),
    ),
  );
}

/** `name` and `run` are controls or fixed values, as { value }. */
function publishing(name, run, ...content) {
  const [question, submit] = [el("div"), el("button.primary", "Publish")];
  const chosen = () => [name.value.trim(), run.value];

  function cancel() {
    put(question);
    submit.focus();
  }

  // This succeeds only if the name is new. For a live one, the refusal says what is in the way.
  async function publishOrAsk() {
    const [wanted, runId] = chosen();
    put(question);
    // No address can hold such a name, so the server would not get to say why it is none.
    if (/\/|^\.\.?$/.test(wanted))
      throw new Problem("A model's name has no slash, and starts with a letter or a digit.");
    const refusal = await publish(wanted, { run_id: runId, if_version: 0 }).catch((error) => error);
    if (!refusal) return;
    const isLive = refusal.facts?.version > 0 || canBeForced(refusal);
    const model = isLive && (await find("models", wanted));
    if (!model) throw refusal;
    if (model.run_id === runId) return goTo({ model: wanted });
    const node = await replacement(model, runId, canBeForced(refusal) && refusal.message, cancel);
    if (String(chosen()) !== String([wanted, runId])) return;
    put(question, node);
    node.focus();
  }

  const heading = el("h3", name instanceof Node ? "Serve a run under a name" : "Serve another run");
  const controls = el("div.controls", { oninput: () => put(question) }, content, submit);
  return form("form.stack.publishing", "Publish", publishOrAsk, heading, controls, question);
}

const nameInput = () =>
  el("input", { name: "name", required: true, pattern: ".*\\S.*", autocomplete: "off" });

/** A run is served with its own threshold, so there is no form while `ontry` has another. */
export function publishForm(run) {
  const name = nameInput();
  const form = publishing(name, { value: run.id }, field("Model name", name));
  const instead = el("div.stack", { role: "group", "aria-label": "Before you publish" });

  function choices({ level, train, goBack }) {
    const keepOwn = () => {
      goBack();
      name.focus();
    };
    return [
      el("h3", "Serve a run under a name"),
      el("p", `You are trying a threshold of ${level}, but a run is served with its own.`),
      el(
        "div.controls",
        train && action(`Train a run with ${level}`, train, { class: "primary" }),
        button("Keep this run's threshold", keepOwn),
      ),
    ];
  }

  function ontry(tried) {
    form.hidden = Boolean(tried);
    put(instead, tried && choices(tried));
  }

  return { node: el("section.card.on-screen", form, instead), ontry };
}

/** Offers the latest runs. Without a `model`, it asks for the name too. */
export async function publishAnyForm(model) {
  const { runs } = await get("/v1/runs", { status: "succeeded", limit: OFFERED_RUNS });
  if (!runs.length) return el("p.note", "Once a run has succeeded, you can publish it here.");
  const about = (run) => [
    shortened(runName(run), 60),
    run.validation && `${percent(run.validation.accuracy)} held out`,
    moment(run.created_at),
  ];
  const choices = runs.map((one) => [one.id, about(one).filter(Boolean).join(" · ")]);
  const run = select([["", "Choose a run"], ...choices], "", { name: "run_id", required: true });
  const name = model ? { value: model } : nameInput();
  return publishing(name, run, field("Run", run), !model && field("Model name", name));
}
