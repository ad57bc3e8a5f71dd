// Takes a file from the user, by a drop or from the file chooser.

import { Problem } from "./api.js";
import { el } from "./dom.js";

/** `take` gets the file. `refuse` gets a Problem if what was dropped is not one file. */
export function dropZone(take, refuse) {
  const onchange = () => {
    if (input.files.length) take(input.files[0]);
    input.value = "";
  };
  const input = el("input.unseen", { type: "file", onchange });
  const zone = el(
    "label.drop",
    input,
    el("strong", "Drop a file here, or ", el("span.link", "choose one")),
    el("span.note", "CSV, Excel, JSON, ARFF, LIBSVM, NumPy or Parquet"),
  );

  function drop({ files, items }) {
    if (files.length > 1) {
      refuse(new Problem(`That is ${files.length} files. Drop one at a time.`));
    } else if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
      refuse(new Problem("That is a folder. Drop one of the files in it."));
    } else if (files.length) take(files[0]);
  }

  // The whole page takes the drop: a near miss would otherwise open the file in the tab.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") drop(event.dataTransfer);
    });
  }
  return zone;
}

/** To a request, a file that cannot be read looks like a server that does not answer. */
export async function checkReadable(file) {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    throw new Problem(`"${file.name}" has changed or moved since you chose it. Choose it again.`);
  }
}
