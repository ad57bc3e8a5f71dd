// Shows the page that the address names.

import { address } from "./address.js";
import { loadCaller } from "./caller.js";
import { el, failure, fill, put } from "./dom.js";

// Each of these modules has `show(main, id)`.
const THINGS = {
  run: "./run/run.js",
  compare: "./runs/comparison.js",
  sweep: "./sweep/sweep.js",
  dataset: "./dataset/dataset.js",
  model: "./model/model.js",
};
const LISTS = new Map([
  ["datasets", "./dataset/list.js"],
  ["models", "./model/list.js"],
]);

// A browser cannot point at a bad value in a closed panel, and would say nothing.
const reveal = (node) => {
  const panel = node.parentElement.closest("details");
  if (panel) reveal(Object.assign(panel, { open: true }));
};
addEventListener("invalid", ({ target }) => reveal(target), true);

fill(document.querySelector("main"), async (main) => {
  const thing = Object.keys(THINGS).find(address.get);
  const module = THINGS[thing] ?? LISTS.get(address.get("page")) ?? "./home/home.js";
  const [page] = await Promise.all([import(module), loadCaller()]);
  try {
    await page.show(main, address.get(thing));
  } catch (error) {
    if (error.facts?.status !== 404) throw error;
    const title = el("h1", `No such ${thing === "compare" ? "run" : thing}`);
    const back = el("p", el("a", { href: "./" }, "See all runs"));
    put(main, el("div.stack", title, failure(error), back));
  }
});
