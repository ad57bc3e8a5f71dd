// A run's page: the verdict, and below it one classifier in depth.

import { address } from "../address.js";
import { get, isPending, runPath } from "../api.js";
import { el, failure, field, fill, put, select } from "../dom.js";
import { runName } from "../format.js";
import { loadRules } from "../rules.js";
import { explore } from "./explorer.js";
import { loadPlotly } from "./plotting.js";
import { follow } from "./progress.js";
import { title, verdictCard } from "./summary.js";

export async function showRun(main, id) {
  let run;
  try {
    [run] = await Promise.all([get(runPath(id)), loadRules()]);
  } catch (error) {
    if (error.facts?.status !== 404) throw error;
    const back = el("p", el("a", { href: "/" }, "See all runs"));
    return put(main, el("div.stack", el("h1", "No such run"), failure(error), back));
  }
  document.title = `${runName(run)} · Novikoff`;
  const dataset = await get(`/v1/datasets/${run.dataset_id}`);
  if (isPending(run)) {
    const card = el("section.card.stack");
    put(main, title(run, dataset), card);
    run = await follow(card, run);
  }
  const body = el("div");
  const named = run.classifiers.findIndex(
    (one) => String(one.positive_label) === address.get("classifier"),
  );
  // The verdict is about the classifier that fared worst, so that one is shown first.
  const first = [
    named,
    run.classifiers.findIndex((one) => one.separable === false),
    run.classifiers.findIndex((one) => one.oscillation),
    0,
  ].find((index) => index >= 0);

  function show(index) {
    const pane = el("div.sections");
    put(body, pane);
    fill(pane, () => explore(pane, run, dataset, run.classifiers[index]));
  }

  put(
    main,
    title(run, dataset),
    verdictCard(run),
    run.classifiers.length > 1 && selector(run, first, show),
    body,
  );
  // Each plot reports a failure to load when it is drawn.
  loadPlotly().catch(() => null);
  show(first);
}

function selector(run, chosen, show) {
  const outcome = (one) => {
    if (one.separable === false) return "not separable";
    return one.oscillation ? "not converged" : "converged";
  };
  const options = run.classifiers.map((one, index) => [
    index,
    `${one.positive_label} against the rest: ${outcome(one)}`,
  ]);
  const onchange = ({ target }) => {
    const classifier = run.classifiers[target.value].positive_label;
    address.set({ classifier, step: null, from: null, to: null });
    show(Number(target.value));
  };
  return el(
    "div.controls",
    field("Classifier", select(options, chosen, { onchange })),
    el("p.note", "Each label has its own. All that follows is about this one."),
  );
}
