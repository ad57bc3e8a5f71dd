// The home page: train on some data, and find earlier runs.

import { mayWrite } from "../caller.js";
import { put, title } from "../dom.js";
import { runFinder } from "../runs/finder.js";
import { loadRules } from "../rules.js";
import { sweepList } from "../sweep/list.js";
import { uploader } from "./upload.js";

const ABOUT =
  "Get the best model that your data allows, an honest figure for it, and the rows to fix.";

export async function show(main) {
  await loadRules();
  put(
    main,
    title("From a file to a model", [ABOUT]),
    mayWrite && uploader(),
    runFinder(),
    sweepList(),
  );
}
