// A named model's page: what it serves, how to use it, and its past. It follows a switch.

import { action } from "../actions.js";
import { goTo, linkTo } from "../address.js";
import { call, find, get, pathOf } from "../api.js";
import { mayWrite } from "../caller.js";
import { el, later, latestOnly, link, put, section, title, warningList } from "../dom.js";
import { percent, runName } from "../format.js";
import { speakOf } from "../rows.js";
import { trafficDrift } from "./drift.js";
import { feedbackList } from "./feedback.js";
import { guardCard } from "./guard.js";
import { publishAnyForm } from "./publishing.js";
import { sampleRequest } from "./request.js";
import { scoringSection } from "./scoring.js";
import { tryingForm } from "./trying.js";
import { versionList } from "./versions.js";

const LOOK_MS = 3000;

export async function show(main, name) {
  const path = pathOf("models", name);
  const [top, calling] = [el("div.sections"), el("section.card.pair")];
  const news = el("p.warnings.news", { role: "status" });
  let model = await get(path);
  let timer = null;

  const remove = () => call("DELETE", path).then(() => goTo({ page: "models" }));
  const question = `Delete the model ${name}? Its callers will get errors. Its runs stay.`;

  async function showVersion(shown) {
    const run = await get(pathOf("runs", shown.run_id));
    const dataset = await get(pathOf("datasets", run.dataset_id));
    model = shown;
    speakOf(dataset);
    const about = [
      `Version ${model.version}`,
      link(runName(run), linkTo({ run: run.id })),
      run.validation && `${percent(run.validation.accuracy)} right on held-out rows`,
    ];
    const heading = title(name, about, mayWrite && action("Delete", remove, { question }));
    put(top, heading, news, warningList(model.warnings));
    put(
      calling,
      later(() => sampleRequest(`${path}/predict`, run, dataset)),
      later(() => tryingForm(`${path}/predict`, run, dataset)),
    );
  }

  const look = latestOnly(async () => {
    const now = await find("models", name);
    if (!now) {
      clearInterval(timer);
      const back = el("p", link("See all models", linkTo({ page: "models" })));
      put(main, title(name, ["This model has been deleted."]), back);
    } else if (now.version !== model.version) {
      const before = model.version;
      await showVersion(now);
      put(news, `The model has gone from version ${before} to version ${now.version}.`);
      for (const part of [versions, feedback, guard, drift]) part.refresh();
    }
  });

  await showVersion(model);
  const versions = versionList(name, () => model, look);
  const [feedback, guard, drift] = [feedbackList(name, look), guardCard(name), trafficDrift(name)];
  put(
    main,
    top,
    scoringSection(name),
    section("Predict a row", calling),
    section("Drift in its traffic", drift.node),
    section("Versions", versions.node, mayWrite && later(() => publishAnyForm(name), "div.card")),
    section("Feedback", guard.node, feedback.node),
  );
  // If the server does not answer, the next look will do.
  const lookIfSeen = () => document.hidden || look().catch(() => null);
  timer = setInterval(lookIfSeen, LOOK_MS);
  document.addEventListener("visibilitychange", lookIfSeen);
}
