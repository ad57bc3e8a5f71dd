import { address } from "./address.js";
import { fill } from "./dom.js";

const id = address.get("run");
fill(document.querySelector("main"), async (main) => {
  if (id) await (await import("./run/run.js")).showRun(main, id);
  else (await import("./home/home.js")).showHome(main);
});
