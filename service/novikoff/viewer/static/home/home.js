// The home page: train on some data, and find earlier runs.

import { el, put } from "../dom.js";
import { runList } from "./runs.js";
import { uploader } from "./upload.js";

export function showHome(main) {
  put(
    main,
    el(
      "header.title",
      el("h1", "Watch a perceptron learn"),
      el(
        "p.note",
        "See each update it makes or, if no line can split your data, the rows that prove it.",
      ),
    ),
    uploader(),
    runList(),
  );
}
