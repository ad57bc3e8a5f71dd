// A file or an example on its way to a run. Each reading of it replaces its own dataset before.

import { goTo, linkTo } from "../address.js";
import { call, create, find, get, pathOf } from "../api.js";
import { datasetFacts, labelsAndWarnings } from "../dataset/detected.js";
import { el, failure, latestOnly, link, loading, put } from "../dom.js";
import { checkReadable } from "../files.js";
import { rowTable, speakOf } from "../rows.js";
import { Starter } from "../training/starter.js";
import { ReadingForm } from "./reading.js";

const SHOWN_ROWS = 4;

export class Draft {
  #dataset = null;
  #readWith = null;
  #added = null;
  #top = el("div.stack");
  #bottom = el("div.stack");

  constructor({ file, example }) {
    Object.assign(this, { file, example, name: (file ?? example).name });
    this.form = file && new ReadingForm(this.#top, this.#bottom, this.#read);
    // The examples are too small for a sweep, and are there to show one rule at work.
    this.starter = new Starter(() => this.#take(), example && { ...example.suggested });
    this.nodes = [this.form?.node ?? el("div.stack", this.#top, this.#bottom), this.starter.node];
    put(this.#top, loading(`Reading ${this.name}…`));
    this.reading = this.#read();
  }

  /** Give the dataset as the options now stand, even if they were only typed. Null if refused. */
  async #take() {
    await this.#read();
    return this.#dataset;
  }

  #read = latestOnly(async () => {
    const options = this.form?.options ?? {};
    this.nodes[0].ariaBusy = true;
    try {
      const isRead = this.#dataset && JSON.stringify(options) === this.#readWith;
      // It may have been deleted in another tab.
      if (isRead && (await find("datasets", this.#dataset.id))) return;
      const dataset = await this.#add(options);
      await this.#delete();
      this.#added = dataset;
      const { rows } = await get(`${pathOf("datasets", dataset.id)}/rows`, { limit: SHOWN_ROWS });
      [this.#dataset, this.#readWith] = [dataset, JSON.stringify(options)];
      speakOf(dataset);
      this.form?.showRead(dataset);
      const more = link("Open the dataset, to audit its labels", linkTo({ dataset: dataset.id }));
      more.addEventListener("click", this.#open);
      put(this.#top, el("h2", this.name), datasetFacts(dataset));
      put(
        this.#bottom,
        labelsAndWarnings(dataset),
        rowTable("First rows", dataset, rows),
        el("p", more),
      );
    } catch (error) {
      this.#dataset = null;
      this.form?.showRefused(error.facts?.likely_columns);
      put(this.#top, el("h2", this.name), failure(error));
      put(this.#bottom);
    } finally {
      this.nodes[0].ariaBusy = null;
    }
    this.starter.show(this.#dataset);
  });

  #open = async (event) => {
    const isForAnotherTab = event.ctrlKey || event.metaKey || event.shiftKey;
    const isRead = JSON.stringify(this.form?.options ?? {}) === this.#readWith;
    if (isForAnotherTab && isRead) return;
    event.preventDefault();
    const dataset = await this.#take();
    if (dataset) goTo({ dataset: dataset.id });
  };

  async #add(query) {
    if (this.example) {
      const { name, features, labels } = this.example;
      return create("/v1/datasets", { json: { name, features, labels } });
    }
    await checkReadable(this.file);
    return create("/v1/datasets", { file: this.file, query });
  }

  // If this fails, the dataset merely stays in the list.
  async #delete() {
    const added = this.#added;
    this.#added = null;
    if (added) await deleteIfUnused(added.id).catch(() => null);
  }

  /** An example goes when something else is chosen. A file stays, and this gives its dataset. */
  async leave() {
    await this.reading;
    if (this.example) await this.#delete();
    return this.#added;
  }
}

/** It may have been put to use meanwhile, in another tab. */
async function deleteIfUnused(id) {
  const own = { dataset_id: id };
  const uses = { runs: own, sweeps: own, audits: own, datasets: { parent_id: id } };
  const found = Object.entries(uses).map(
    async ([things, query]) => (await get(`/v1/${things}`, { ...query, limit: 1 }))[things],
  );
  if (!(await Promise.all(found)).flat().length) await call("DELETE", pathOf("datasets", id));
}
