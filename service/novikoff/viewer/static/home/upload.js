// The card that takes a file or an example.

import { linkTo } from "../address.js";
import { el, failure, fill, link, put } from "../dom.js";
import { dropZone } from "../files.js";
import { datasetName } from "../format.js";
import { loadRules } from "../rules.js";
import { Draft } from "./draft.js";
import { EXAMPLES } from "./examples.js";

export function uploader() {
  const [node, trouble] = [el("div.draft", { tabindex: -1 }), el("div")];
  let draft = null;

  function choose(choice) {
    put(trouble);
    fill(node, async () => {
      await loadRules();
      const previous = draft;
      draft = new Draft(choice);
      put(node, draft.nodes);
      node.focus();
      const kept = await previous?.leave();
      const about = kept && link(datasetName(kept), linkTo({ dataset: kept.id }));
      if (kept) put(trouble, el("p.note", "Your earlier upload stays among the datasets: ", about));
    });
  }

  const exampleButton = (example) =>
    el(
      "button.example",
      { type: "button", onclick: () => choose({ example }) },
      el("strong", example.name),
      el("span.note", example.about),
    );
  const sources = el(
    "div.sources",
    dropZone(
      (file) => choose({ file }),
      (error) => put(trouble, failure(error)),
    ),
    el("div.examples", { role: "group", "aria-label": "Examples" }, EXAMPLES.map(exampleButton)),
  );
  return el("section.card", { "aria-label": "Train" }, el("div.stack", sources, trouble), node);
}
