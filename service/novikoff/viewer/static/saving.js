// Saves an answer of the API as a file.

import { Problem, send, url } from "./api.js";
import { el } from "./dom.js";
import { storedKey } from "./key.js";

const KEEP_MS = 60_000;
const STREAMED = ["csv", "ndjson"];

/** The file is named by `parts` and the query's format, unless it `isHuge`: the server names that. */
export async function save(path, query, parts, isHuge = false) {
  const slug = (part) =>
    part
      .replace(/\.(csv|tsv|txt|xlsx|parquet)\b/i, "")
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .slice(0, 60)
      .replace(/^-|-$/g, "");
  const download = `${parts.filter(Boolean).map(slug).filter(Boolean).join("-") || "novikoff"}.${query.format}`;
  // A plain link would not say why it was refused, so the page asks first.
  const response = await send("GET", path, { query });
  // The link streams to disk, but cannot carry a key.
  if (isHuge && !storedKey() && STREAMED.includes(query.format)) {
    await response.body.cancel();
    return el("a", { href: url(path, query), download }).click();
  }
  const blob = await response.blob().catch(() => {
    throw new Problem("The download broke off. Try again.");
  });
  const href = URL.createObjectURL(blob);
  el("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}
