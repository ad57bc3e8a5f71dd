// A button that opens a form for a new name.

import { form } from "./actions.js";
import { reload } from "./address.js";
import { call } from "./api.js";
import { button, el, field } from "./dom.js";

/** Give the button and the form that rename what is at `path`. */
export function renaming(path, name) {
  const input = el("input", { name: "name", value: name, autocomplete: "off" });
  const rename = () =>
    call("PATCH", path, { json: { name: input.value.trim() || null } }).then(reload);

  function open(isOpen) {
    node.reset();
    node.hidden = !isOpen;
    if (isOpen) input.select();
    (isOpen ? input : opener).focus();
  }

  const opener = button("Rename", () => open(true));
  const controls = [el("button.primary", "Save the name"), button("Cancel", () => open(false))];
  const node = form(
    "form.card.stack.renaming",
    "Rename",
    rename,
    el("div.controls", field("Name", input), controls),
  );
  node.hidden = true;
  return [opener, node];
}
