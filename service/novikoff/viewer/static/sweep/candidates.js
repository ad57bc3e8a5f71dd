// The table of a sweep's candidates, each with its spread over the folds, beside the baseline.

import { bar } from "../bars.js";
import { el, put, section, table } from "../dom.js";
import { figure, heading, metricName, setting, words } from "../format.js";
import { rangeOf } from "../plot/axes.js";
import { ruleName, rules } from "../rules.js";

const UNSAID = ["algorithm", "tolerance"];

/** The figure of a model that knows only how common each label is. */
function baselineOf({ metric, candidates }, labels) {
  const total = labels.reduce((sum, one) => sum + one.count, 0);
  const shares = labels.map((one) => one.count / total);
  const positive = candidates[0].params.positive_label;
  const at = labels.findIndex(({ label }) => label === positive);
  const own = at >= 0 ? shares[at] : shares.length === 2 ? shares[1] : null;
  const classes = own === null ? shares : [own, 1 - own];
  const commonest = Math.max(...classes);
  const f1 = (2 * commonest) / (1 + commonest);
  return {
    accuracy: commonest,
    balanced_accuracy: 1 / classes.length,
    f1: own === null ? f1 / classes.length : own > 0.5 ? f1 : 0,
    roc_auc: 0.5,
    average_precision: own ?? 1 / classes.length,
    log_loss: -classes.reduce((sum, share) => sum + share * Math.log(share || 1), 0),
  }[metric];
}

/** The parameters in which it differs from some other candidate. */
function settingsOf({ params }, candidates) {
  const varies = (name) =>
    candidates.some((one) => setting(one.params[name]) !== setting(params[name]));
  const said = ([name, value]) => {
    if (name === "kernel")
      return value.type !== "linear" && `${value.type} γ ${setting(value.gamma)}`;
    return value === true ? words(name) : value && `${words(name)} ${setting(value)}`;
  };
  const shown = Object.entries(params).filter(([name]) => !UNSAID.includes(name) && varies(name));
  return shown.map(said).filter(Boolean).join(", ");
}

export class Candidates {
  #body = el("div.list");
  #shown = null;

  constructor() {
    const about =
      "A band spans a candidate's folds, and the dark mark is their mean. The thin line is the baseline.";
    this.node = section("Candidates", el("p.note", about), this.#body);
  }

  /** The baseline goes by the counts of the `labels`, and is left out while those are unknown. */
  show(sweep, labels) {
    const { candidates, metric } = sweep;
    const state = candidates.map((one) => `${one.status} ${one.mean}`).join() + Boolean(labels);
    this.node.hidden = !candidates.length;
    if (this.node.hidden || state === this.#shown) return;
    this.#shown = state;
    const baseline = labels && baselineOf(sweep, labels);
    const [low, high] = rangeOf([baseline, ...candidates.flatMap((one) => one.scores)]);
    const share = (value) => (value - low) / (high - low);
    const line = labels && ["baseline", share(baseline)];
    const cells = (one) => {
      const scores = one.scores.filter(Number.isFinite).map(share);
      const isDone = one.mean !== null;
      return [
        isDone ? figure(metric, one.mean) : heading(one.status),
        isDone && `± ${figure(metric, one.deviation)}`,
        bar(
          isDone && ["spread", Math.min(...scores), Math.max(...scores)],
          isDone && ["mean", share(one.mean)],
          line,
        ),
        ruleName({
          params: { algorithm: rules[0].name, kernel: { type: "linear" }, ...one.params },
        }),
        [settingsOf(one, candidates), one.error].filter(Boolean).join(". "),
      ];
    };
    const last = [
      figure(metric, baseline),
      "",
      bar(line),
      "Baseline",
      "knows only how common each label is",
    ];
    const headings = [
      metricName(metric, candidates[0].params.positive_label),
      "Deviation",
      "Spread",
      "Rule",
      "Settings",
    ];
    const scrolled = this.#body.firstChild?.scrollLeft ?? 0;
    put(
      this.#body,
      table("Candidates", headings, [...(labels ? [last] : []), ...candidates.map(cells)]),
    );
    this.#body.firstChild.scrollLeft = scrolled;
  }
}
