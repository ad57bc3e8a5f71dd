// A button that opens a form for a new name, and for tags.

import { form } from "./actions.js";
import { reload } from "./address.js";
import { Problem, call } from "./api.js";
import { button, el, field } from "./dom.js";

const linesOf = (tags) =>
  Object.entries(tags)
    .map((pair) => pair.join(":"))
    .join("\n");

function tagOf(line) {
  const colon = line.indexOf(":");
  if (colon < 1) throw new Problem(`Write the tag "${line}" as key:value, such as team:risk.`);
  return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
}

/** Give the button and the form that rename what is at `path`, and change its `tags` if it has any. */
export function renaming(path, name, tags) {
  const input = el("input", { name: "name", value: name, autocomplete: "off" });
  const lines = el("textarea", { name: "tags", rows: 3 }, linesOf(tags ?? {}));

  async function rename() {
    // Only what was edited is sent, so that a change from another tab stays.
    const json = {};
    if (input.value !== input.defaultValue) json.name = input.value.trim() || null;
    if (lines.value !== lines.defaultValue)
      json.tags = Object.fromEntries(lines.value.match(/\S.*/g)?.map(tagOf) ?? []);
    if (Object.keys(json).length) await call("PATCH", path, { json });
    reload();
  }

  function open(isOpen) {
    node.reset();
    node.hidden = !isOpen;
    if (isOpen) input.select();
    (isOpen ? input : opener).focus();
  }

  const opener = button(tags ? "Rename or tag" : "Rename", () => open(true));
  const controls = [
    el("button.primary", tags ? "Save" : "Save the name"),
    button("Cancel", () => open(false)),
  ];
  const node = form(
    "form.card.stack.renaming",
    "Rename",
    rename,
    tags && [field("Name", input), field("Tags, one key:value on each line", lines)],
    el("div.controls", !tags && field("Name", input), controls),
  );
  node.hidden = true;
  return [opener, node];
}
