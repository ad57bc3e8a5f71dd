// One classifier's share of the API.

import { call, get, getAll, isPending, pathOf } from "../api.js";
import { sleep } from "../dom.js";
import { hasKernel } from "../format.js";
import { featureNamer } from "../rows.js";
import { isOnlySolved, isSolved, ruleOf } from "../rules.js";

const WAIT_SECONDS = 30;
const PAUSE_MS = 1000;

export class Source {
  constructor(run, dataset, classifier) {
    Object.assign(this, { run, dataset, classifier });
    this.path = pathOf("runs", run.id);
    this.own = run.classifiers.length > 1 ? { classifier: String(classifier.positive_label) } : {};
    this.total = classifier.updates;
    this.rule = ruleOf(run.params);
    this.isSolved = isSolved(run.params);
    // Only the differences between such scores count, so the sign of one tells no mistake.
    this.isJoint = run.classifiers.length > 1 && isOnlySolved(run.params);
    this.hasKernel = hasKernel(run);
    this.featureName = featureNamer(dataset);
  }

  get canPredict() {
    const { status, classifiers } = this.run;
    return status !== "failed" && classifiers.every((one) => one.epochs || one.updates);
  }

  get trainingRows() {
    const { params, validation } = this.run;
    const holdsOut = params.validation?.fraction && !params.validation.refit;
    const heldOut = holdsOut ? (validation?.n_rows ?? 0) : 0;
    // The rows of a tally are partly held out, and all trained on.
    return this.dataset.n_rows - heldOut || this.dataset.n_rows;
  }

  isPositive(label) {
    return label === this.classifier.positive_label;
  }

  get sideNames() {
    const others = this.run.labels.filter((label) => !this.isPositive(label));
    const name = (label) => (typeof label === "string" ? label : `label ${label}`);
    return [
      name(this.classifier.positive_label),
      others.length === 1 ? name(others[0]) : "the rest",
    ];
  }

  async steps(query) {
    return (await getAll(`${this.path}/trace`, "steps", { ...this.own, ...query })).steps;
  }

  async step(step, query) {
    return (await this.steps({ from_step: step, to_step: step, ...query }))[0];
  }

  async epochs(query) {
    return (await getAll(`${this.path}/epochs`, "epochs", { ...this.own, ...query })).epochs;
  }

  encodedRows(query) {
    return getAll(`${this.path}/rows`, "rows", { ...this.own, limit: 5000, ...query });
  }

  /** The predictor's, which need not be those of any step. */
  heaviestWeights(limit) {
    return get(`${this.path}/weights`, { ...this.own, heaviest: true, limit });
  }

  /** A job measures them, and the server holds each request a while. */
  async terms() {
    for (;;) {
      const answer = await get(`${this.path}/terms`, this.own);
      if (answer.terms) return answer;
      await sleep(PAUSE_MS);
    }
  }

  async predictScores(features, step) {
    const { scores } = await call("POST", `${this.path}/predict`, {
      query: this.own,
      json: { features, step },
    });
    return scores.map(([score]) => score);
  }

  /** The bound as it stands, which may be pending. If the request fails, so has this bound. */
  bound(wait) {
    return call("GET", `${this.path}/bound`, { query: this.own, wait }).catch((error) => ({
      status: "failed",
      error: `The bound could not be read. ${error.message}`,
      isUnread: true,
    }));
  }

  async finishedBound() {
    for (;;) {
      const bound = await this.bound(WAIT_SECONDS);
      if (!isPending(bound)) return bound;
    }
  }
}
