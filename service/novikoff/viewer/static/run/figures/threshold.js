// A threshold to drag or to give as costs, the counts that follow, and a run that uses it.

import { action } from "../../actions.js";
import { goTo } from "../../address.js";
import { create } from "../../api.js";
import { mayWrite } from "../../caller.js";
import { button, el, facts, field, put, section, table } from "../../dom.js";
import { count, number, percent, runName, shortened, whole } from "../../format.js";
import { COLOURS, Figure, INK, key } from "../../plot/figure.js";
import { costInputs } from "../../training/costs.js";

const NAMED_LETTERS = 150;
const TRAINING =
  " A new run with the same settings gets this one, and you can publish that. With costs, it " +
  "takes another if its held-out rows clearly show that to be cheaper.";
const SUFFIX = /, (threshold [\d.]+%|costs \S+ to \S+)$/;

const level = (probability) => `${number(100 * probability, 3)}%`;

/** The counts at the run's own threshold, and how many rows are on each side. */
export function ownCounts({ labels, confusion }, label) {
  const at = labels.indexOf(label);
  const sum = (values) => values.reduce((total, one) => total + one);
  const [hits, positives] = [confusion[at][at], sum(confusion[at])];
  const alarms = sum(confusion.map((row) => row[at])) - hits;
  return { hits, alarms, positives, negatives: sum(confusion.flat()) - positives };
}

async function trainWith(run, threshold) {
  const { costs, probability } = threshold;
  const suffix = costs
    ? `costs ${number(costs.false_positive)} to ${number(costs.false_negative)}`
    : `threshold ${level(probability)}`;
  const [{ positive_label, stop_reason: stop }] = run.classifiers;
  const json = {
    ...run.params,
    // A sweep gives its best run only the time that it had left.
    max_seconds: stop === "max_seconds" ? run.params.max_seconds : undefined,
    dataset_id: run.dataset_id,
    name: `${shortened(runName(run).replace(SUFFIX, ""), NAMED_LETTERS)}, ${suffix}`,
    tags: run.tags,
    positive_label,
    threshold,
  };
  goTo({ run: (await create("/v1/train", { json })).id });
}

/** `ontry` gets { level, train, goBack } while a threshold is only tried, and otherwise null. */
export function thresholdSection({ run, classifier, sideNames: [positive, negative] }, ontry) {
  const { validation, params } = run;
  const own = ownCounts(validation, classifier.positive_label);
  own.probability = validation.threshold?.probability ?? 0.5;
  const levels = validation.thresholds.map((one) => ({
    probability: one.probability,
    hits: one.true_positives,
    alarms: one.false_positives,
  }));
  const placeOf = (wanted) => {
    const distances = levels.map(({ probability }) => Math.abs(probability - wanted));
    return distances.indexOf(Math.min(...distances));
  };
  const precisionOf = ({ hits, alarms }) => (hits + alarms ? hits / (hits + alarms) : null);
  const recallOf = ({ hits }) => hits / own.positives;
  // That of the confusion matrix.
  const inOrder = (sides) =>
    validation.labels[0] === classifier.positive_label ? sides : sides.toReversed();
  /** As a request would name it, or null for the run's own. */
  let chosen = null;

  function choose(threshold) {
    chosen = threshold;
    const { false_positive: alarm, false_negative: miss } = threshold?.costs ?? {};
    const wanted = threshold ? (threshold.probability ?? alarm / (alarm + miss)) : own.probability;
    slider.value = placeOf(wanted);
    const counts = threshold ? levels[slider.value] : own;
    slider.ariaValueText = level(counts.probability);
    draw(counts);
    put(outcome, described(counts, wanted));
    choices.hidden = !threshold;
    ontry(threshold && { level: level(wanted), train, goBack });
  }

  function described(counts, wanted) {
    const { hits, alarms, probability } = counts;
    const [misses, total] = [own.positives - hits, own.positives + own.negatives];
    const passed = Math.max(0, own.negatives - alarms);
    const prices = costs.read();
    const cost =
      prices && (prices.false_positive * alarms + prices.false_negative * misses) / total;
    let about = `${chosen ? "At this threshold" : "As it is"}, the model answers ${positive} above a probability of ${level(wanted)}.`;
    if (level(wanted) !== level(probability)) about += ` The counts are for ${level(probability)}.`;
    return [
      el("p", about),
      !prices &&
        costs.inputs.some((input) => input.value) &&
        el("p.note.on-screen", "Costs count once both are given, and both are above 0."),
      table(
        "Counts at the threshold",
        ["Is ↓, predicted →", ...inOrder([positive, negative])],
        inOrder([
          [el("strong", positive), ...inOrder([`${whole(hits)} found`, `${whole(misses)} missed`])],
          [
            el("strong", negative),
            ...inOrder([count(alarms, "false alarm"), `${whole(passed)} passed`]),
          ],
        ]),
      ),
      facts([
        ["Recall", percent(recallOf(counts))],
        ["Precision", percent(precisionOf(counts))],
        ["Rows flagged", percent((hits + alarms) / total)],
        prices && ["Cost of a row", number(cost, 3)],
      ]),
    ];
  }

  function draw(counts) {
    const x = levels.map(({ probability }) => probability);
    const at = counts.probability;
    const layers = [
      { kind: "line", name: "recall", x, y: levels.map(recallOf), colour: COLOURS[0] },
      { kind: "line", x, y: levels.map(precisionOf), colour: COLOURS[1], dash: "dash" },
      { kind: "line", name: "threshold", x: [at, at], y: [-1, 2], colour: INK },
      { kind: "points", x: [at], y: [0.5], colour: INK, fill: "white", size: 14, width: 2 },
    ];
    const range = [-0.02, 1.02];
    figure.draw(
      {
        x: { title: `Probability of ${positive}`, range, isShare: true },
        y: { range, isShare: true },
        layers,
        ondrag: (value) => chooseLevel(placeOf(value)),
      },
      { keys: [key("recall", COLOURS[0]), key("precision", COLOURS[1], { dash: "dash" })] },
    );
  }

  function goBack() {
    costs.fill(params.threshold?.costs);
    choose(null);
  }

  const chooseLevel = (place) => choose({ probability: levels[place].probability });
  const figure = new Figure("chart", "Recall and precision at each threshold");
  const slider = el("input", {
    type: "range",
    min: 0,
    max: levels.length - 1,
    oninput: () => chooseLevel(Number(slider.value)),
  });
  const costs = costInputs(params.threshold?.costs);
  const oninput = () => {
    if (costs.read()) choose({ costs: costs.read() });
    else choose(chosen?.costs ? null : chosen);
  };
  const outcome = el("div.stack", { role: "status" });
  // A run that goes on from another must keep that one's threshold.
  const train = mayWrite && !params.continue_from && (() => trainWith(run, chosen));
  const choices = el(
    "div.stack.on-screen",
    el(
      "div.controls",
      train && action("Train with this threshold", train, { class: "primary" }),
      button("Back to its own", () => {
        goBack();
        slider.focus();
      }),
    ),
    el("p.note", "This run keeps its own threshold.", train && TRAINING),
  );
  choose(null);
  // A report gives the threshold that the model has, and not one that was tried.
  addEventListener("beforeprint", () => {
    const tried = [chosen, costs.read()];
    const show = (threshold, prices) => {
      costs.fill(prices);
      choose(threshold);
    };
    show(null, params.threshold?.costs);
    addEventListener("afterprint", () => show(...tried), { once: true });
  });
  return section(
    "The threshold",
    el(
      "div.card.pair.threshold",
      el("div.stack", figure.node, el("div.on-screen", field("Threshold", slider))),
      el(
        "div.stack",
        el("div.fields.costs.on-screen", { oninput }, costs.fields),
        outcome,
        choices,
      ),
    ),
  );
}
