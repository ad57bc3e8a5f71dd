// The two ways to train on a dataset: let a sweep find the best model, or choose a rule.

import { form } from "../actions.js";
import { goTo } from "../address.js";
import { create } from "../api.js";
import { el, field, put, select } from "../dom.js";
import { METRICS } from "../format.js";
import { byHand } from "./by-hand.js";
import { ColumnChoices } from "./columns.js";

export const startSweep = async (json) =>
  goTo({ sweep: (await create("/v1/sweeps", { json })).id });

export class Starter {
  #positive = select([], "", { name: "positive_label" });
  #usual = el("p.note");
  #columns = new ColumnChoices();

  /** `take` gives the dataset at the moment of training. `suggested` opens the form for a rule. */
  constructor(take, suggested) {
    const metric = select(Object.entries(METRICS), "log_loss", { name: "metric" });
    const starting = (start) => async (fields) => {
      const dataset = await take();
      if (!dataset) return;
      const positive = dataset.labels.find(({ label }) => `=${label}` === this.#positive.value);
      const common = { dataset_id: dataset.id, name: dataset.name };
      await start({ ...common, ...fields }, { positive_label: positive?.label });
    };
    const sweep = starting((json, base) => startSweep({ ...json, base, metric: metric.value }));
    const train = starting(async (json, base) => {
      goTo({ run: (await create("/v1/train", { json: { ...json, ...base } })).id });
    });
    this.node = el(
      "div.stack.training",
      { hidden: true },
      el("div", field("Positive label", this.#positive), this.#usual),
      form(
        "form.stack",
        "Best model",
        sweep,
        field("Judge by", metric),
        el("button.primary", "Find the best model"),
        el("p.note", "It tries many settings, and measures each on rows that it has not seen."),
      ),
      el(
        "details",
        { open: Boolean(suggested) },
        el("summary", "Choose a rule by hand"),
        byHand(suggested ?? {}, this.#columns, train),
      ),
    );
  }

  /** The positive label stays, if the dataset has it. */
  show(dataset) {
    this.node.hidden = !dataset;
    if (!dataset) return;
    this.#columns.show(dataset);
    const labels = dataset.labels.map((one) => one.label);
    const [first, second] = dataset.labels;
    const varies = labels.length === 2 && (dataset.has_weights || first.count < second.count);
    let usual = labels.length === 2 ? `${labels[1]} (the greater)` : "Each against the rest";
    if (varies) usual = "Automatic";
    const rule = `Unless you choose, a search or a run with costs takes the rarer label, and any other run takes ${labels[1]}.`;
    put(this.#usual, varies && rule);
    const choices = [["", usual], ...labels.map((label) => [`=${label}`, String(label)])];
    const { options, value } = select(choices, this.#positive.value);
    put(this.#positive, [...options]);
    this.#positive.value = value;
  }
}
